#include "coordinator/export/lsc/accounts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/term/print.hpp"
#include "coordinator/import/lsc/cut_marks.hpp"
#include "worker/trace/spelling.hpp"

namespace trawl::lsc {
namespace {

class Accountant {
 public:
  Accountant(const Charts& charts, const Script& script, Executor& executor)
      : charts_(charts), script_(script), model_(script.model), executor_(executor) {}

  Account tell(const Path& path) {
    account_.ending = path.ending;
    Context last;
    retrace(executor_, path, [&](std::size_t step, const Context& before, const Outcome& outcome) {
      if (step > 0 && (before.path != last.path || before.cells != last.cells)) rename(last, before);
      add_step(step, before, outcome);
      for (const Value formula : std::span(outcome.context.path).subspan(before.path.size()))
        account_.constraints.push_back(text_of(formula, Sort::boolean));
      last = outcome.context;
    });
    if (path.ending == Path::Ending::fault) {
      account_.message = model_.sites[path.site].message;
      account_.position = model_.sites[path.site].position;
    } else if (path.ending == Path::Ending::clean) {
      add_values(last);
    } else {
      account_.message = path.ending == Path::Ending::cycle
                             ? "the super-step returns to an earlier state"
                             : "the super-step was given up at the limit on its steps";
    }
    return std::move(account_);
  }

 private:
  [[nodiscard]] std::string text_of(Value value, Sort sort, EnumId names = none<EnumId>) const {
    if (value.is_constant()) return spelled(model_, value, sort, names);
    return to_string(value, sort, [&](Value symbol) {
      const auto found = names_.find(symbol.number());
      return found == names_.end() ? fmt::format("${}", symbol.number()) : found->second;
    });
  }

  /// `simpler` holds the values of `known` in other symbols.
  void rename(const Context& known, const Context& simpler) {
    std::map<std::uint32_t, std::string> names;
    for (std::size_t cell = 0; cell < known.cells.size(); ++cell) {
      const Value symbol = simpler.cells[cell];
      if (!symbol.is_symbol()) continue;
      const std::string text = text_of(known.cells[cell], symbol.sort());
      names.try_emplace(symbol.number(), known.cells[cell].is_symbol() ? text : '(' + text + ')');
    }
    names_ = std::move(names);
  }

  void add_values(const Context& context) {
    for (const VarId id : model_.variables.ids()) {
      const Variable& variable = model_.variables[id];
      if (variable.role != Role::data || id == script_.time) continue;
      const Value value = context.cells[executor_.evaluator().cells().first[id]];
      account_.values.push_back({variable.name, text_of(value, variable.sort, variable.enumeration)});
    }
  }

  void add_step(std::size_t step, const Context& before, const Outcome& outcome) {
    const std::size_t entries = account_.entries.size();
    for (const LogEntry& entry : outcome.log) {
      if (entry.kind == LogEntry::Kind::unknown) {
        names_[entry.values[0].number()] = VarId{entry.id} == script_.time
                                               ? fmt::format("t{}", ++times_)
                                               : script_.unknowns.at(VarId{entry.id});
      }
      const bool writes = entry.kind == LogEntry::Kind::unknown || entry.kind == LogEntry::Kind::write;
      if (writes && VarId{entry.id} == script_.time) time_ = text_of(entry.values[0], Sort::rational);
      if (entry.kind == LogEntry::Kind::fired) note(model_.transitions[TransitionId{entry.id}].label);
      if (entry.kind == LogEntry::Kind::event && script_.meanings.contains(EventId{entry.id}))
        add_entry(entry);
    }
    if (account_.entries.size() > entries) {
      account_.entries.back().given = executor_.evaluator().holds(script_.busy, before).is_false();
      account_.entries.back().time = time_;
    }
    Scene scene = describe(executor_, step, before, outcome);
    for (Action& action : scene.actions) {
      action.changes.clear();
      for (Signal& signal : action.signals) signal.values = shown_values(account_.entries.back());
    }
    account_.story.steps = step;
    account_.story.scenes.push_back(std::move(scene));
  }

  void note(const std::string& label) {
    if (label.starts_with(cut_mark)) account_.cut.push_back(label.substr(label.find(": ") + 2));
    if (label.starts_with(happened_mark)) account_.happened.insert(label.substr(happened_mark.size()));
  }

  static std::vector<std::string> shown_values(const Account::Entry& entry) {
    std::vector<std::string> values;
    values.reserve(entry.sets.size() + entry.arguments.size());
    for (const Instances& set : entry.sets) values.push_back('[' + set.text() + ']');
    values.insert(values.end(), entry.arguments.begin(), entry.arguments.end());
    return values;
  }

  void add_entry(const LogEntry& logged) {
    Account::Entry entry{script_.meanings.at(EventId{logged.id})};
    const Message& message = charts_.messages[entry.meaning.message];
    std::size_t place = entry.meaning.input ? 0 : 1;
    while (entry.sets.size() < message.dimensions.size())
      entry.sets.push_back(script_.zones.decode(text_of(logged.values[place++], Sort::integer)));
    for (const Type& type : message.parameters) {
      entry.arguments.push_back(
          text_of(logged.values[place], type.sort, enumeration_of(model_.events[EventId{logged.id}], place)));
      ++place;
    }
    entry.text = half_word(entry.meaning.phase) +
                 message_text(charts_, entry.meaning.message, entry.sets, entry.arguments);
    account_.entries.push_back(std::move(entry));
  }

  const Charts& charts_;
  const Script& script_;
  const Model& model_;
  Executor& executor_;
  Account account_;
  std::map<std::uint32_t, std::string> names_;
  std::size_t times_ = 0;
  std::string time_;
};

}  // namespace

std::size_t Account::length() const { return std::ranges::count(entries, false, &Entry::given); }

std::vector<Account> accounts_of(const Charts& charts, const Played& played) {
  Executor executor(played.script.model, Merge::equal);
  std::vector<Account> accounts;
  accounts.reserve(played.paths.kept.size());
  for (const Path& path : played.paths.kept)
    accounts.push_back(Accountant(charts, played.script, executor).tell(path));
  return accounts;
}

}  // namespace trawl::lsc
