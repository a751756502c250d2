#include "coordinator/run/tree_labels.hpp"

#include <fmt/core.h>

#include "common/term/print.hpp"
#include "coordinator/export/stories.hpp"
#include "coordinator/export/words.hpp"
#include "worker/trace/spelling.hpp"

namespace trawl {
namespace {

/// Earlier formulas are left to the `guards` of ancestors, or a deep tree's text would grow as its square.
constexpr std::size_t most_path_formulas = 100;
constexpr std::size_t longest_value = 2000;

class Labeller {
 public:
  Labeller(Executor& executor, const NamedContext& before, TreeNode& node)
      : executor_(executor),
        model_(executor.model()),
        before_(before.context),
        names_(before.names),
        node_(node) {}

  NamedContext label(Outcome outcome) {
    for (const LogEntry& entry : outcome.log) {
      if (entry.kind != LogEntry::Kind::unknown || !entry.values[0].is_symbol()) continue;
      const std::uint32_t number = entry.values[0].number();
      // The number alone tells unknowns apart, so the last part of a dotted name will do.
      const std::string holder = cell_name(model_.variables[VarId{entry.id}], entry.index);
      names_[number] = fmt::format("{}#{}", holder.substr(holder.rfind('.') + 1), number);
    }
    for (const TransitionId id : executor_.fired(outcome)) add_transition(model_.transitions[id]);
    for (const LogEntry& entry : outcome.log) {
      if (entry.kind == LogEntry::Kind::event) add_event(entry);
      if (entry.kind != LogEntry::Kind::finding) continue;
      node_.findings.push_back(target_text(name_of(model_, {Target::Kind::site, {SiteId{entry.id}}})));
    }
    add_path(outcome.context.path);
    if (!outcome.faulted) {
      add_changes(outcome.context);
      node_.states = configuration(executor_, outcome.context);
    }
    return {std::move(outcome.context), std::move(names_)};
  }

 private:
  [[nodiscard]] std::string text(Value value, Sort sort, EnumId enumeration = none<EnumId>) const {
    if (value.is_constant()) return one_line(spelled(model_, value, sort, enumeration), longest_value);
    const SymbolNames name = [&](Value symbol) {
      const auto found = names_.find(symbol.number());
      return found == names_.end() ? fmt::format("#{}", symbol.number()) : found->second;
    };
    return one_line(to_string(value, sort, name), longest_value);
  }

  void add_transition(const Transition& transition) {
    const bool owned = transition.machine != none<MachineId>;
    node_.fired.push_back((owned ? model_.machines[transition.machine].name + '.' : "") + transition.label);
  }

  void add_event(const LogEntry& entry) {
    const EventId id{entry.id};
    const Event& event = model_.events[id];
    if (event.kind == EventKind::print) return;
    const bool linked = event.kind == EventKind::send || event.kind == EventKind::receive;
    Signal signal{id};
    for (std::size_t i = 0; i < entry.values.size(); ++i) {
      (linked && i == 0 ? signal.link : signal.values.emplace_back()) =
          text(entry.values[i], executor_.sort_of(id, i), enumeration_of(event, i));
    }
    const bool incoming = event.kind == EventKind::input || event.kind == EventKind::receive;
    (incoming ? node_.inputs : node_.outputs).push_back(signal_text(model_, signal, true));
  }

  void add_path(const std::vector<Value>& path) {
    const std::size_t first = path.size() - std::min(path.size(), most_path_formulas);
    if (first > 0) node_.path_condition.emplace_back("...");
    for (std::size_t i = std::min(first, before_.path.size()); i < path.size(); ++i) {
      const std::string formula = text(path[i], Sort::boolean);
      if (i >= first) node_.path_condition.push_back(formula);
      if (i >= before_.path.size()) node_.guards.push_back(formula);
    }
  }

  void add_changes(const Context& after) {
    const CellMap& cells = executor_.evaluator().cells();
    for (std::uint32_t cell = 0; cell < cells.state_cells; ++cell) {
      const Variable& variable = model_.variables[cells.variable[cell]];
      if (after.cells[cell] == before_.cells[cell]) continue;
      if (variable.role != Role::data && variable.role != Role::clock) continue;
      node_.changes.push_back(cell_name(variable, cell - cells.first[cells.variable[cell]]) + " = " +
                              text(after.cells[cell], variable.sort, variable.enumeration));
    }
  }

  Executor& executor_;
  const Model& model_;
  const Context& before_;
  std::map<std::uint32_t, std::string> names_;
  TreeNode& node_;
};

}  // namespace

NamedContext label_step(Executor& executor, const NamedContext& before, Outcome outcome, TreeNode& node) {
  return Labeller(executor, before, node).label(std::move(outcome));
}

}  // namespace trawl
