#include "worker/trace/story.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "worker/search/stepper.hpp"
#include "worker/trace/executor.hpp"
#include "worker/trace/spelling.hpp"

namespace trawl {
namespace {

constexpr const char* stopwatch_name = "(time)";

bool lacks_stopwatch(const Model& model) {
  return std::ranges::count(model.stmts, StmtKind::elapse, &Stmt::kind) > 0 &&
         std::ranges::count(model.variables, stopwatch_name, &Variable::name) == 0;
}

bool is_shown(const Variable& variable) {
  return variable.role == Role::data || variable.role == Role::clock;
}

/// Calls `visit` on each cell of the variables that traces show.
template <class Visit>
void for_each_shown_cell(Executor& executor, Visit visit) {
  const Model& model = executor.model();
  for (const VarId id : model.variables.ids()) {
    if (!is_shown(model.variables[id])) continue;
    const std::uint32_t first = executor.evaluator().cells().first[id];
    for (std::uint32_t index = 0; index < model.variables[id].cells(); ++index)
      visit(id, index, first + index);
  }
}

Binding binding(const Model& model, VarId id, std::uint32_t index, Value value) {
  const Variable& variable = model.variables[id];
  return {cell_name(variable, index), spelled(model, value, variable.sort, variable.enumeration)};
}

/// Splits the log of one step at its transitions.
class SceneWriter {
 public:
  SceneWriter(Executor& executor, const Context& before)
      : executor_(executor), model_(executor.model()), cells_(before.cells) {}

  std::vector<Action> write(const Outcome& outcome) {
    for (const LogEntry& entry : outcome.log) {
      switch (entry.kind) {
        case LogEntry::Kind::fired: begin_action(TransitionId{entry.id}); break;
        case LogEntry::Kind::event: add_event(entry); break;
        case LogEntry::Kind::finding: actions_.back().findings.push_back(SiteId{entry.id}); break;
        default: change(VarId{entry.id}, entry.index, entry.values[0]);
      }
    }
    if (!outcome.faulted) {
      for_each_shown_cell(executor_, [&](VarId id, std::uint32_t index, std::uint32_t cell) {
        change(id, index, outcome.context.cells[cell]);
      });
    }
    if (actions_.size() > 1 && is_dull(actions_.back()) && actions_.back().changes.empty())
      actions_.pop_back();
    return std::move(actions_);
  }

 private:
  /// A move of a claim matters only if the author wrote it and it leads somewhere.
  [[nodiscard]] bool is_dull(const Action& action) const {
    if (action.transition == none<TransitionId>) return true;
    const Transition& transition = model_.transitions[action.transition];
    if (transition.machine == none<MachineId> || !model_.machines[transition.machine].observer) return false;
    const bool silent = action.findings.empty() && action.printed.empty();
    return silent && (!transition.written || transition.source == transition.target);
  }

  void begin_action(TransitionId transition) {
    if (!is_dull(actions_.back())) {
      actions_.emplace_back();
      changed_.clear();
    }
    actions_.back().transition = transition;
  }

  void change(VarId id, std::uint32_t index, Value value) {
    const std::uint32_t cell = executor_.evaluator().cells().first[id] + index;
    if (!is_shown(model_.variables[id]) || cells_[cell] == value) return;
    const Value before = std::exchange(cells_[cell], value);
    std::vector<Binding>& changes = actions_.back().changes;
    if (!changed_.contains(cell)) first_values_[cell] = before;
    if (model_.variables[id].role == Role::clock && first_values_[cell] == value) return forget_change(cell);
    const auto [place, is_new] = changed_.try_emplace(cell, changes.size());
    if (is_new) changes.emplace_back();
    changes[place->second] = binding(model_, id, index, value);
  }

  /// A clock that advances and is reset again has not changed.
  void forget_change(std::uint32_t cell) {
    const std::size_t place = changed_.extract(cell).mapped();
    std::vector<Binding>& changes = actions_.back().changes;
    changes.erase(changes.begin() + static_cast<std::ptrdiff_t>(place));
    for (auto& [other, other_place] : changed_) other_place -= other_place > place ? 1 : 0;
  }

  void add_event(const LogEntry& entry) {
    const Event& event = model_.events[EventId{entry.id}];
    if (event.kind == EventKind::print) {
      actions_.back().printed += printed(model_, event, entry.values);
      return;
    }
    Signal signal{EventId{entry.id}};
    for (std::size_t i = 0; i < entry.values.size(); ++i) {
      std::string value =
          spelled(model_, entry.values[i], executor_.sort_of(signal.event, i), enumeration_of(event, i));
      if (i == 0 && (event.kind == EventKind::send || event.kind == EventKind::receive)) {
        signal.link = std::move(value);
      } else {
        signal.values.push_back(std::move(value));
      }
    }
    actions_.back().signals.push_back(std::move(signal));
  }

  Executor& executor_;
  const Model& model_;
  std::vector<Value> cells_;
  std::vector<Action> actions_{1};
  std::map<std::uint32_t, Value> first_values_;   // Of the cells in `changed_`, before the last action.
  std::map<std::uint32_t, std::size_t> changed_;  // Each cell's place among the last action's changes.
};

Scene abridged(Scene scene, std::size_t margin) {
  if (scene.actions.size() / 2 <= margin) return scene;
  const auto kept = static_cast<std::ptrdiff_t>(margin / 2);
  scene.left_out = scene.actions.size() - 2 * kept;
  scene.actions.erase(scene.actions.begin() + kept, scene.actions.end() - kept);
  return scene;
}

}  // namespace

Scene describe(Executor& executor, std::size_t step, const Context& before, const Outcome& outcome) {
  return {step, SceneWriter(executor, before).write(outcome)};
}

std::vector<Binding> nonzero_values(Executor& executor, const Context& context) {
  std::vector<Binding> values;
  for_each_shown_cell(executor, [&](VarId id, std::uint32_t index, std::uint32_t cell) {
    if (context.cells[cell] != Value())
      values.push_back(binding(executor.model(), id, index, context.cells[cell]));
  });
  return values;
}

std::vector<Whereabouts> running_machines(Executor& executor, const Context& context) {
  std::vector<Whereabouts> machines;
  for (const MachineId id : executor.model().machines.ids()) {
    const std::uint32_t location = executor.location(id, context);
    if (location != 0 && !executor.model().machines[id].observer) machines.push_back({id, location});
  }
  return machines;
}

std::vector<std::string> configuration(Executor& executor, const Context& context) {
  const Model& model = executor.model();
  const std::vector<Whereabouts> running = running_machines(executor, context);
  const bool draws = std::ranges::any_of(model.machines, [](const Machine& machine) {
    return std::ranges::any_of(machine.locations, &Location::drawn);
  });
  std::vector<std::string> names;
  for (const auto& [id, at] : running) {
    const Machine& machine = model.machines[id];
    const Location& location = machine.locations[at];
    // The machine of a composite state, and those of its regions, are named by the path to it.
    const std::string path = fmt::format("{}.{}.", machine.name, location.name);
    const bool holds_others = std::ranges::any_of(running, [&](const Whereabouts& other) {
      return (model.machines[other.machine].name + '.').starts_with(path);
    });
    if (!draws) names.push_back(fmt::format("{}@{}", machine.name, location.name));
    if (location.drawn && !holds_others) names.push_back(location.name);
  }
  return names;
}

VarId add_stopwatch(Model& model) {
  if (!lacks_stopwatch(model)) return none<VarId>;
  return model.variables.add({.name = stopwatch_name, .sort = Sort::rational, .role = Role::clock});
}

Story tell(const Model& model, const Trace& trace, std::size_t margin) {
  if (lacks_stopwatch(model)) {
    Model timed = model;
    add_stopwatch(timed);
    return tell(timed, trace, margin);
  }
  Executor executor(model);
  Story story{.steps = trace.steps()};
  if (trace.is_lasso()) story.cycle_start = trace.cycle_start;
  // Leaving out just a few steps would save the reader nothing.
  const bool whole = story.steps / 4 <= margin;
  Context loop_start;
  const Context last =
      executor.execute(trace, [&](std::size_t step, const Context& before, const Outcome& outcome) {
        if (step == story.cycle_start) loop_start = before;
        const bool begins_cycle =
            story.cycle_start && step >= trace.cycle_start && step - trace.cycle_start < margin;
        if (whole || begins_cycle || step <= margin || story.steps - step < margin) {
          story.scenes.push_back(abridged(describe(executor, step, before, outcome), margin));
        }
      });
  for_each_shown_cell(executor, [&](VarId id, std::uint32_t index, std::uint32_t cell) {
    if (!trace.is_lasso() || loop_start.cells[cell] == last.cells[cell]) return;
    story.drifting.push_back(cell_name(model.variables[id], index));
  });
  if (trace.target.kind == Target::Kind::site) story.site = trace.target.sites.at(0);
  if (story.site == endless_step) story.endless = executor.run(trace.moves.size(), last).endless;
  story.values = nonzero_values(executor, last);
  story.machines = running_machines(executor, last);
  return story;
}

}  // namespace trawl
