#include "worker/eval/store.hpp"

#include <algorithm>
#include <string>

namespace trawl {
namespace {

std::span<const Value> conjuncts(const Value& formula) {
  return is(formula, TermKind::conjunction) ? formula.term().parts() : std::span(&formula, 1);
}

}  // namespace

Store::Store(const Model& model, const CellMap& map, Terms& terms, Solver& solver, bool records_all)
    : Context{.cells = std::vector<Value>(map.size())},
      fired(model.transitions.size()),
      recording(records_all),
      map_(map),
      terms_(terms),
      solver_(solver),
      transition_notes_(model.transitions.size()),
      site_notes_(model.sites.size()),
      visited_(map.size()) {}

void Store::begin_step() { ranges_.clear(); }

void Store::compact_trail(Mark since) {
  std::size_t kept = since.trail;
  for_each_change(since, [&](Change change) { trail[kept++] = change; });
  trail.resize(kept);
}

void Store::note_write(std::uint32_t cell, Value value, LogEntry::Kind kind) {
  const VarId variable = map_.variable[cell];
  log.push_back({kind, index_of(variable), cell - map_.first[variable], value});
}

void Store::note_once(const Note& note, std::uint32_t& place) {
  if (place < log.size() && log[place].kind == note.kind && log[place].id == note.id &&
      log[place].value == note.value) {
    return;
  }
  place = log.size();
  log.push_back(note);
}

void Store::note_firing(std::uint32_t transition) {
  const Note note{LogEntry::Kind::fired, transition, 0, Value()};
  if (records()) return log.push_back(note);
  note_once(note, transition_notes_[transition]);
}

void Store::report(SiteId site, Value condition) {
  const Note note{LogEntry::Kind::finding, index_of(site), 0, condition};
  if (log.size() < max_log) return log.push_back(note);
  note_once(note, site_notes_[index_of(site)]);
}

Value Store::unknown(const Variable& variable) {
  const Value symbol = Value::symbol(symbols++, variable.sort);
  if (variable.sort != Sort::integer) return symbol;
  const auto limit = [&](TermKind kind, std::int64_t bound) {
    ranges_.push_back(terms_.compare(kind, symbol, terms_.integer(bound)));
    path.push_back(ranges_.back());
  };
  if (variable.range.low != INT64_MIN) limit(TermKind::greater_equal, variable.range.low);
  if (variable.range.high != INT64_MAX) limit(TermKind::less_equal, variable.range.high);
  return symbol;
}

bool Store::is_range(Value formula) const { return std::ranges::find(ranges_, formula) != ranges_.end(); }

Value Store::for_some(Value condition, std::uint32_t first_fresh) {
  std::vector<Value> used;
  terms_.collect_symbols({&condition, 1}, used);
  const auto bind = [&](Value symbol) {
    // The quantifiers of the model number their variables by id.
    const std::uint32_t number = map_.first.size() + symbol.number();
    return symbol.number() < first_fresh ? symbol : Value::bound(number, symbol.sort());
  };
  condition = terms_.substitute(condition, bind);
  for (const Value symbol : used) {
    if (bind(symbol).is_bound()) condition = terms_.quantified(TermKind::exists, bind(symbol), condition);
  }
  return condition;
}

bool Store::knows(Value formula) const {
  return std::ranges::all_of(conjuncts(formula),
                             [&](Value part) { return std::ranges::find(path, part) != path.end(); });
}

Answer Store::feasible(Value formula) {
  if (formula.is_small()) return formula.is_true() ? Answer::yes : Answer::no;
  return knows(formula) ? Answer::yes : counted(solver_.satisfiable(path, formula));
}

void Store::add(Value formula) {
  if (formula.is_true()) return;
  for (const Value part : conjuncts(formula)) {
    if (knows(part)) continue;
    path.push_back(part);
    ++splits_;
  }
}

Answer Store::counted(Answer answer) {
  if (answer == Answer::unknown) leave_open("the solver gave up");
  return answer;
}

void Store::leave_open(std::string_view reason) {
  ++doubts_;
  ++open_[std::string("open.").append(reason)];
}

void Store::count(Counters& counters) const {
  for (const auto& [name, total] : open_) counters[name] += total;
  solver_.count(counters);
}

}  // namespace trawl
