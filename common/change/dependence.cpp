#include "common/change/dependence.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <map>

#include "common/change/effects.hpp"

namespace trawl {
namespace {

using Transitions = std::vector<TransitionId>;

/// One machine as a graph.
struct Chart {
  /// By location.
  std::vector<Transitions> leaving;
  std::vector<Transitions> entering;
  /// By location, once asked for: the locations from which every maximal path passes it.
  std::map<std::uint32_t, std::vector<bool>> inevitable;
};

bool meet(const std::set<std::string>& sends, const std::set<std::string>& receives) {
  if (sends.empty() || receives.empty()) return false;
  return sends.contains("") || receives.contains("") ||
         std::ranges::any_of(sends, [&](const std::string& name) { return receives.contains(name); });
}

/// Finds the direct dependences of one transition at a time, since a whole graph of them can be vast.
class Dependences {
 public:
  using Found = std::function<void(TransitionId, Dependence)>;

  explicit Dependences(const Model& model)
      : model_(model),
        effects_(transition_effects(model)),
        charts_(model.machines.size()),
        users_(model.variables.size()),
        writers_(model.variables.size()) {
    for (const MachineId id : model.machines.ids()) {
      charts_[index_of(id)].leaving.resize(model.machines[id].locations.size());
      charts_[index_of(id)].entering.resize(model.machines[id].locations.size());
    }
    for (const TransitionId id : model.transitions.ids()) add(id);
  }

  [[nodiscard]] const Transitions& users(VarId variable) const { return users_[index_of(variable)]; }

  /// `forward`: those that depend on `from`. Else those that it depends on.
  void for_each(TransitionId from, bool forward, const Found& found) {
    const Effects& own = effects_[index_of(from)];
    for (const TransitionId other : talkers_) {
      const Effects& theirs = effects_[index_of(other)];
      if (forward ? meet(own.sends, theirs.receives) : meet(theirs.sends, own.receives))
        found(other, Dependence::communication);
    }
    for (const VarId variable : forward ? own.stores : own.uses) follow(variable, from, forward, found);
    const MachineId machine = model_.transitions[from].machine;
    if (machine == none<MachineId>) return;
    for (const Transitions& siblings : charts_[index_of(machine)].leaving) {
      for (const TransitionId other : siblings) {
        if (forward ? controls(from, other) : controls(other, from)) found(other, Dependence::control);
      }
    }
  }

 private:
  void add(TransitionId id) {
    const Transition& transition = model_.transitions[id];
    Effects& effects = effects_[index_of(id)];
    if (transition.machine != none<MachineId>) {
      Chart& chart = charts_[index_of(transition.machine)];
      chart.leaving.at(transition.source).push_back(id);
      chart.entering.at(transition.target).push_back(id);
      effects.uses.insert(model_.machines[transition.machine].control);
    }
    for (const VarId variable : effects.uses) users_[index_of(variable)].push_back(id);
    for (const VarId variable : effects.stores) writers_[index_of(variable)].push_back(id);
    if (!effects.sends.empty() || !effects.receives.empty()) talkers_.push_back(id);
  }

  // Between machines any store may reach any use, and so it is with a queue. A location is control.
  void follow(VarId variable, TransitionId from, bool forward, const Found& found) {
    const Role role = model_.variables[variable].role;
    const MachineId machine = model_.transitions[from].machine;
    const Dependence kind = role == Role::queue     ? Dependence::communication
                            : role == Role::control ? Dependence::control
                                                    : Dependence::data;
    const bool by_paths = machine != none<MachineId> && kind == Dependence::data;
    const std::vector<bool> carried = by_paths ? carriers(variable, from, forward) : std::vector<bool>{};
    for (const TransitionId id : (forward ? users_ : writers_)[index_of(variable)]) {
      const Transition& other = model_.transitions[id];
      const bool alike = other.machine == machine && machine != none<MachineId>;
      if (alike && variable == model_.machines[machine].control) continue;
      if (!alike || !by_paths || carried[forward ? other.source : other.target]) found(id, kind);
    }
  }

  /// The locations at which the variable may hold the value that `from` stores, or that it reads.
  [[nodiscard]] std::vector<bool> carriers(VarId variable, TransitionId from, bool forward) const {
    const Chart& chart = charts_[index_of(model_.transitions[from].machine)];
    const auto end_of = [&](TransitionId id) {
      return forward ? model_.transitions[id].target : model_.transitions[id].source;
    };
    std::vector<bool> seen(chart.leaving.size());
    for (std::vector<std::uint32_t> open{end_of(from)}; !open.empty();) {
      const std::uint32_t at = open.back();
      open.pop_back();
      if (seen[at]) continue;
      seen[at] = true;
      for (const TransitionId id : (forward ? chart.leaving : chart.entering)[at]) {
        if (!effects_[index_of(id)].overwrites.contains(variable)) open.push_back(end_of(id));
      }
    }
    // Another machine can stop this one anywhere, and start it again elsewhere.
    const MachineId machine = model_.transitions[from].machine;
    const bool restarted =
        std::ranges::any_of(writers_[index_of(model_.machines[machine].control)],
                            [&](TransitionId id) { return model_.transitions[id].machine != machine; });
    if (restarted) seen.assign(seen.size(), true);
    return seen;
  }

  /// The variant that is sensitive to non-termination: a path is maximal if it is endless or at a dead end.
  bool controls(TransitionId decision, TransitionId dependent) {
    const Transition& taken = model_.transitions[decision];
    Chart& chart = charts_[index_of(taken.machine)];
    if (chart.leaving[taken.source].size() < 2) return false;
    const std::vector<bool>& passes = inevitable(chart, model_.transitions[dependent].source);
    return passes[taken.target] &&
           std::ranges::any_of(chart.leaving[taken.source], [&](TransitionId sibling) {
             return !passes[model_.transitions[sibling].target];
           });
  }

  const std::vector<bool>& inevitable(Chart& chart, std::uint32_t goal) const {
    const auto [entry, added] = chart.inevitable.try_emplace(goal, chart.leaving.size());
    std::vector<bool>& passes = entry->second;
    if (!added) return passes;
    std::vector<std::size_t> passing(passes.size());
    passes[goal] = true;
    for (std::vector<std::uint32_t> open{goal}; !open.empty();) {
      const std::uint32_t at = open.back();
      open.pop_back();
      for (const TransitionId id : chart.entering[at]) {
        const std::uint32_t source = model_.transitions[id].source;
        if (passes[source] || ++passing[source] < chart.leaving[source].size()) continue;
        passes[source] = true;
        open.push_back(source);
      }
    }
    return passes;
  }

  const Model& model_;
  std::vector<Effects> effects_;
  std::vector<Chart> charts_;
  std::vector<Transitions> users_;
  std::vector<Transitions> writers_;
  Transitions talkers_;
};

}  // namespace

std::vector<Dependent> dependents(const Model& model, const std::vector<TransitionId>& changed,
                                  const std::vector<VarId>& changed_variables) {
  if (changed.empty() && changed_variables.empty()) return {};
  Dependences dependences(model);
  std::vector<Dependent> result;
  std::vector<bool> listed(model.transitions.size());
  for (const TransitionId id : changed) listed[index_of(id)] = true;
  for (const bool forward : {true, false}) {
    std::vector<bool> seen(model.transitions.size());
    std::deque<TransitionId> open(changed.begin(), changed.end());
    for (const TransitionId id : changed) seen[index_of(id)] = true;
    TransitionId from = none<TransitionId>;
    const auto found = [&](TransitionId id, Dependence kind) {
      if (!listed[index_of(id)]) result.push_back({id, forward, from, kind});
      if (!seen[index_of(id)]) open.push_back(id);
      listed[index_of(id)] = seen[index_of(id)] = true;
    };
    for (const VarId variable : forward ? changed_variables : std::vector<VarId>{}) {
      for (const TransitionId id : dependences.users(variable)) found(id, Dependence::data);
    }
    for (; !open.empty(); open.pop_front()) {
      from = open.front();
      dependences.for_each(from, forward, found);
    }
  }
  std::ranges::sort(result, {}, &Dependent::transition);
  return result;
}

}  // namespace trawl
