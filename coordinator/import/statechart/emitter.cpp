#include "coordinator/import/statechart/emitter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/model/walk.hpp"
#include "coordinator/import/doubts.hpp"
#include "coordinator/import/statechart/marks.hpp"

namespace trawl::statechart {
namespace {

/// The order of outputs alone is varied among this many regions at most.
constexpr std::size_t most_ordered_outputs = 5;
constexpr std::int64_t most_unsure_rounds = 256;

/// What a part of a step touches.
struct Footprint {
  std::set<VarId> reads;
  std::set<VarId> writes;
  bool outputs = false;
  /// It calls a routine whose body is not there yet.
  bool unknown = false;

  Footprint(const Model& model, const Emitter::Part& part) {
    std::vector<ExprId> exprs{part.pending};
    for (const StmtId id : reachable_statements(model, {part.body})) {
      const Stmt& stmt = model.stmts[id];
      exprs.insert(exprs.end(), stmt.exprs.begin(), stmt.exprs.end());
      if (stmt.kind == StmtKind::assign || stmt.kind == StmtKind::fresh) writes.insert(VarId{stmt.id});
      outputs |= stmt.kind == StmtKind::observe && model.events[EventId{stmt.id}].kind == EventKind::output;
      if (stmt.kind != StmtKind::call) continue;
      const Stmt& body = model.stmts[model.routines[RoutineId{stmt.id}].body];
      unknown |= body.kind == StmtKind::choice && body.children.empty();
    }
    for (const ExprId id : reachable_expressions(model, exprs)) {
      if (model.exprs[id].op == Op::load) reads.insert(model.exprs[id].variable);
    }
  }

  [[nodiscard]] bool disturbs(const Footprint& other) const {
    return unknown || std::ranges::any_of(writes, [&](VarId id) {
             return other.reads.contains(id) || other.writes.contains(id);
           });
  }
};

}  // namespace

std::uint32_t stable_code(const std::string& text) {
  std::uint32_t hash = 2166136261U;  // FNV-1a
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  return (hash >> 2) + 1;
}

std::string Emitter::qualified(std::size_t chart, const std::string& name) const {
  return system.charts.size() > 1 ? system.charts[chart].name + '.' + name : name;
}

VarId Emitter::flag(std::string name, Role role) {
  return model().variables.add(
      {.name = std::move(name), .sort = Sort::boolean, .range = {0, 1}, .role = role});
}

VarId Emitter::counter(std::string name, std::int64_t most, Role role) {
  return model().variables.add({.name = std::move(name), .range = {0, most}, .role = role});
}

VarId Emitter::temporary(Sort sort) {
  if (sort == Sort::boolean) return flag("(value)", Role::scratch);
  return model().variables.add({.name = "(value)", .sort = sort, .role = Role::scratch});
}

StmtId Emitter::increase(VarId variable, std::int64_t amount) {
  return assign(variable, binary(Op::add, load(variable), constant(amount)));
}

StmtId Emitter::in_any_order(const std::vector<Part>& parts) {
  std::vector<Footprint> prints;
  for (std::size_t i = 0; i < parts.size() && parts.size() > 1; ++i) prints.emplace_back(model(), parts[i]);
  const auto speakers = static_cast<std::size_t>(std::ranges::count_if(prints, &Footprint::outputs));
  std::vector<StmtId> steps;
  std::vector<StmtId> rivals;
  std::vector<ExprId> pending;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    bool matters = speakers > 1 && speakers <= most_ordered_outputs && prints[i].outputs;
    for (std::size_t k = 0; k < prints.size() && !matters; ++k)
      matters = k != i && (prints[i].disturbs(prints[k]) || prints[k].disturbs(prints[i]));
    if (matters) {
      rivals.push_back(sequence({assume(parts[i].pending), parts[i].body}));
      pending.push_back(parts[i].pending);
    } else {
      steps.push_back(when(parts[i].pending, parts[i].body));
    }
  }
  if (rivals.empty()) return sequence(steps);
  const RoutineId rest = routine("the regions of a state");
  const StmtId body = when(any(pending), sequence({choice(rivals), call(rest)}));
  model().routines[rest].body = body;
  steps.push_back(call(rest));
  return sequence(steps);
}

std::uint32_t Emitter::room(const std::string& name, std::uint32_t least, std::uint32_t most) const {
  for (auto times = std::ranges::count(options.outgrown, stable_code(name)); times > 0 && least < most;
       --times)
    least *= 2;
  return std::min(least, most);
}

StmtId Emitter::overflow(const std::string& name, std::uint32_t room, std::uint32_t most) {
  if (room < most) return fault(site(SiteKind::outgrown, name + " needs more room", stable_code(name)));
  const auto [entry, added] = overflows_.try_emplace(fmt::format("{} passes the limit of {}", name, most));
  if (added) entry->second = flag(entry->first, Role::internal);
  return sequence({set(entry->second, 1), become_unsure(), give_up()});
}

StmtId Emitter::note(const std::string& name) {
  const auto found = notes_.find(name);
  return found == notes_.end() ? skip() : set(found->second, 1);
}

VarId Emitter::watch(const std::string& name) {
  const auto [entry, added] = notes_.try_emplace(name);
  if (added) entry->second = flag(name, Role::internal);
  return entry->second;
}

StmtId Emitter::forget_notes() {
  std::vector<StmtId> steps;
  steps.reserve(notes_.size());
  for (const auto& [name, variable] : notes_) steps.push_back(set(variable, 0));
  return sequence(steps);
}

void Emitter::warn(Position position, const std::string& cause) { warnings_.emplace(position, cause); }

void Emitter::presume(const std::string& text, const std::string& subject) {
  assumptions_[text].insert(subject);
}

void Emitter::refuse(Position position, const std::string& cause) const {
  model().sources.fail(position, cause);
}

ExprId Emitter::unsure() {
  if (!facts.tainted) return boolean(false);
  if (unsure_ == none<VarId>) unsure_ = flag("(unsure)", Role::internal);
  return load(unsure_);
}

StmtId Emitter::taint(Position position) {
  tainting_.insert(position);
  return become_unsure();
}

StmtId Emitter::become_unsure() {
  facts.tainted = true;
  unsure();
  return set(unsure_, 1);
}

StmtId Emitter::give_up() {
  if (given_up_ == none<VarId>) given_up_ = flag("(given up)", Role::internal);
  return sequence({set(given_up_, 1), add({.kind = StmtKind::stop})});
}

ExprId Emitter::given_up() { return given_up_ == none<VarId> ? boolean(false) : load(given_up_); }

StmtId Emitter::give_up_if_unsure() { return facts.tainted ? when(unsure(), give_up()) : skip(); }

StmtId Emitter::round() {
  if (!facts.tainted) return skip();
  if (rounds_ == none<VarId>) rounds_ = counter("(rounds)", most_unsure_rounds, Role::scratch);
  return when(unsure(), branch(is(rounds_, most_unsure_rounds), give_up(), increase(rounds_, 1)));
}

void Emitter::conclude() {
  constexpr std::size_t places_shown = 3;
  const Sources& sources = model().sources;
  for (const auto& [position, cause] : warnings_)
    model().warnings.push_back(fmt::format("{}: warning: {}", sources.where(position), cause));
  for (const auto& [text, subjects] : assumptions_) {
    model().events.add({.name = std::string(assumption_prefix) +
                                fmt::format(fmt::runtime(text), fmt::join(subjects, ", "))});
  }
  for (const auto& [reason, variable] : overflows_) add_doubt(model(), reason, load(variable));
  if (tainting_.empty()) return;
  std::vector<std::string> places;
  for (const Position position : tainting_) {
    if (places.size() <= places_shown)
      places.push_back(places.size() < places_shown ? sources.where(position) : "...");
  }
  add_doubt(model(), fmt::format("opaque code could change the result ({})", fmt::join(places, ", ")),
            unsure());
}

}  // namespace trawl::statechart
