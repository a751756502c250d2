#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/errors.hpp"
#include "common/model/cell_name.hpp"
#include "coordinator/export/graphviz.hpp"
#include "coordinator/export/json.hpp"
#include "coordinator/export/statechart/exports.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/import/statechart/marks.hpp"
#include "coordinator/run/tree_labels.hpp"
#include "worker/trace/spelling.hpp"
#include "worker/trace/story.hpp"

namespace trawl {
namespace {

constexpr std::size_t max_states = 10'000;
constexpr std::size_t max_transitions = 200'000;

struct MealyMachine {
  struct State {
    std::string name;
    /// What else tells it from others: history, queues, timers.
    std::vector<std::string> memory;
  };
  struct Step {
    /// Empty for initialisation.
    std::optional<std::size_t> source;
    /// Empty if it ends in an error.
    std::optional<std::size_t> target;
    TreeNode label;
  };
  std::vector<std::string> variables;
  std::vector<State> states;
  std::vector<Step> steps;
  /// Some path through a loop was not followed to its end.
  bool cut = false;
};

/// A state is what a step leaves in the cells that are not data. Running the step from it with an unknown in
/// every datum gives its transitions: one for each path through the guards and actions.
class Flattener {
 public:
  explicit Flattener(const Model& model)
      : model_(model), executor_(model), cells_(executor_.evaluator().cells()) {}

  MealyMachine flatten() {
    for (std::uint32_t cell = 0; cell < cells_.state_cells; ++cell) {
      if (is_data(cell)) machine_.variables.push_back(name_of_cell(cell));
    }
    add_steps(std::nullopt, {executor_.evaluator().zero()});
    for (std::size_t state = 0; state < contexts_.size(); ++state)
      add_steps(state, NamedContext(contexts_[state]));
    return std::move(machine_);
  }

 private:
  [[nodiscard]] const Variable& variable(std::uint32_t cell) const {
    return model_.variables[cells_.variable[cell]];
  }
  [[nodiscard]] bool is_data(std::uint32_t cell) const {
    return variable(cell).role == Role::data || variable(cell).role == Role::clock;
  }
  [[nodiscard]] std::string name_of_cell(std::uint32_t cell) const {
    return cell_name(variable(cell), cell - cells_.first[cells_.variable[cell]]);
  }

  void add_steps(std::optional<std::size_t> source, const NamedContext& before) {
    Outcomes outcomes = executor_.run(source ? 1 : 0, before.context);
    machine_.cut |= outcomes.cut;
    for (Outcome& outcome : outcomes.list) {
      MealyMachine::Step step{source};
      if (!outcome.faulted) step.target = state_of(outcome.context);
      label_step(executor_, before, std::move(outcome), step.label);
      // That time does not run backwards goes without saying.
      std::erase_if(step.label.guards, [](const std::string& guard) {
        return guard.starts_with("(delay)#") && guard.substr(guard.find(' ') + 1) == ">= 0";
      });
      machine_.steps.push_back(std::move(step));
    }
    if (outcomes.endless != none<RoutineId>)
      machine_.steps.push_back({.source = source, .label = {.findings = {"a step loops for ever"}}});
    if (machine_.states.size() > max_states || machine_.steps.size() > max_transitions) {
      throw InputError(
          fmt::format("{}: error: the flat machine has more than the limit of {} states or {} transitions",
                      model_.sources.where({}), grouped(max_states), grouped(max_transitions)));
    }
  }

  std::size_t state_of(const Context& reached) {
    NamedContext general{executor_.evaluator().zero()};
    MealyMachine::State state{joined(configuration(executor_, reached), ", ")};
    std::string key;
    for (std::uint32_t cell = 0; cell < cells_.state_cells; ++cell) {
      const Variable& own = variable(cell);
      const Value value = reached.cells[cell];
      const bool is_stopped = statechart::is_timer_clock(own) && reached.cells[cell - 1] == Value();
      if (!is_stopped && (is_data(cell) || !value.is_constant())) {
        general.names[general.context.symbols] = name_of_cell(cell);
        general.context.cells[cell] = Value::symbol(general.context.symbols++, own.sort);
        key += "?,";
        continue;
      }
      general.context.cells[cell] = value;
      const std::string shown = spelled(model_, value, own.sort, own.enumeration);
      key += shown + ',';
      if (own.role != Role::control && value != Value())
        state.memory.push_back(name_of_cell(cell) + " = " + shown);
    }
    const auto [entry, added] = numbers_.try_emplace(key, contexts_.size());
    if (added) {
      contexts_.push_back(std::move(general));
      machine_.states.push_back(std::move(state));
    }
    return entry->second;
  }

  const Model& model_;
  Executor executor_;
  const CellMap& cells_;
  MealyMachine machine_;
  std::vector<NamedContext> contexts_;
  std::map<std::string, std::size_t> numbers_;
};

/// Checks belong to properties, and are no part of what the machine does.
MealyMachine flatten(Model model) {
  for (Stmt& stmt : model.stmts) {
    if (stmt.kind == StmtKind::check) stmt = {};
  }
  return Flattener(model).flatten();
}

std::string state_text(const MealyMachine::State& state) {
  const std::string name = state.name.empty() ? "(ended)" : state.name;
  return state.memory.empty() ? name : fmt::format("{} {{{}}}", name, joined(state.memory, ", "));
}

/// "trigger [guard] / actions".
std::string step_text(const TreeNode& label) {
  std::vector<std::string> parts = label.inputs;
  std::vector<std::string> guards = label.guards;
  for (std::string& guard : guards) {
    if (guards.size() > 1 && guard.find("||") != std::string::npos) guard = fmt::format("({})", guard);
  }
  if (!guards.empty()) parts.push_back('[' + joined(guards, " && ") + ']');
  std::vector<std::string> actions = label.changes;
  actions.insert(actions.end(), label.outputs.begin(), label.outputs.end());
  actions.insert(actions.end(), label.findings.begin(), label.findings.end());
  if (!actions.empty()) parts.push_back("/ " + joined(actions, "; "));
  return joined(parts, " ");
}

std::string end_name(std::optional<std::size_t> state, const char* otherwise) {
  return state ? fmt::format("s{}", *state) : otherwise;
}

constexpr const char* cut_note = "some paths through a loop are left out";

}  // namespace

std::string mealy_text(const Model& model) {
  const MealyMachine machine = flatten(model);
  std::string text =
      fmt::format("variables: {}\n", machine.variables.empty() ? "none" : joined(machine.variables, ", "));
  if (machine.cut) text += fmt::format("note: {}\n", cut_note);
  std::vector<std::string> parts{"start\n"};
  for (const MealyMachine::State& state : machine.states)
    parts.push_back(fmt::format("s{}: {}\n", parts.size() - 1, one_line(state_text(state), SIZE_MAX)));
  for (const MealyMachine::Step& step : machine.steps) {
    const std::string label = step_text(step.label);
    parts[step.source ? *step.source + 1 : 0] +=
        fmt::format("  -> {}{}{}\n", end_name(step.target, "error"), label.empty() ? "" : "  ",
                    one_line(label, SIZE_MAX));
  }
  return text + joined(parts, "");
}

std::string mealy_json(const Model& model) {
  const MealyMachine machine = flatten(model);
  Json json{{"variables", machine.variables},
            {"complete", !machine.cut},
            {"states", Json::array()},
            {"transitions", Json::array()}};
  for (const MealyMachine::State& state : machine.states)
    json["states"].push_back({{"name", state.name}, {"memory", state.memory}});
  for (const MealyMachine::Step& step : machine.steps) {
    json["transitions"].push_back({{"source", step.source ? Json(*step.source) : Json()},
                                   {"target", step.target ? Json(*step.target) : Json()},
                                   {"inputs", step.label.inputs},
                                   {"guards", step.label.guards},
                                   {"changes", step.label.changes},
                                   {"outputs", step.label.outputs},
                                   {"errors", step.label.findings},
                                   {"made_from", step.label.fired}});
  }
  return json_text(json);
}

std::string mealy_dot(const Model& model) {
  const MealyMachine machine = flatten(model);
  std::string text = fmt::format(
      "digraph mealy {{\n  graph [label=\"{}\", fontname=Helvetica];\n"
      "  node [shape=box, style=rounded, fontname=Helvetica, fontsize=10];\n"
      "  edge [fontname=Helvetica, fontsize=10];\n  start [shape=point];\n",
      machine.cut ? cut_note : "");
  for (std::size_t i = 0; i < machine.states.size(); ++i)
    text += fmt::format("  s{} [label=\"{}\"];\n", i, dot_line(state_text(machine.states[i]), 200));
  for (const MealyMachine::Step& step : machine.steps) {
    text += fmt::format("  {} -> {} [label=\"{}\"];\n", end_name(step.source, "start"),
                        end_name(step.target, "error"), dot_line(step_text(step.label), 200));
  }
  return text + "}\n";
}

}  // namespace trawl
