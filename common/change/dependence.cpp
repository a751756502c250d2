#include "common/change/dependence.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <iterator>
#include <map>
#include <unordered_map>
#include <utility>

#include "common/change/effects.hpp"

namespace trawl {
namespace {

using Transitions = std::vector<TransitionId>;

/// One machine as a graph, by location.
struct Chart {
  std::vector<Transitions> leaving;
  std::vector<Transitions> entering;
  /// Another machine can stop this one anywhere, and start it again elsewhere.
  bool restarted = false;
};

/// Control dependence in one machine, in the variant that is sensitive to non-termination: a path is maximal
/// if it is endless or at a dead end. A transition decides a location if every maximal path passes that after
/// the transition, and not after one of its siblings.
class Control {
 public:
  Control(const Model& model, const Chart& chart)
      : model_(model),
        chart_(chart),
        passing_(chart.leaving.size()),
        leaders_(chart.leaving.size(), unknown),
        followers_(chart.leaving.size()),
        deciders_(chart.leaving.size()) {
    for (std::uint32_t location = 0; location < leaders_.size(); ++location) {
      followers_[find_leader(location)].push_back(location);
    }
  }

  /// Hands each transition that decides `location` to `found`, unless an earlier call has.
  void take_deciders(std::uint32_t location, Transitions& found) {
    for (const TransitionId id : std::exchange(deciders_[leaders_[location]], {})) found.push_back(id);
  }

  /// Likewise each transition from a location that `decision` decides.
  void take_decided(TransitionId decision, Transitions& found) {
    for (const std::uint32_t leader : decided_[decision]) {
      for (const std::uint32_t location : std::exchange(followers_[leader], {}))
        found.insert(found.end(), chart_.leaving[location].begin(), chart_.leaving[location].end());
    }
  }

 private:
  static constexpr std::uint32_t unknown = UINT32_MAX;
  static constexpr std::uint32_t pending = UINT32_MAX - 1;

  /// Locations with the same leader have the same deciders.
  std::uint32_t find_leader(std::uint32_t location) {
    std::vector<std::uint32_t> alike;
    while (leaders_[location] == unknown) {
      leaders_[location] = pending;
      alike.push_back(location);
      location = analyse(location);
    }
    const std::uint32_t leader = leaders_[location] == pending ? location : leaders_[location];
    for (const std::uint32_t each : alike) leaders_[each] = leader;
    return leader;
  }

  /// Goes back from `goal` through the locations from which it is inevitable, and notes its deciders. If all
  /// ways to it start from one such location, it returns that instead, which keeps straight code linear.
  std::uint32_t analyse(std::uint32_t goal) {
    for (const std::uint32_t location : std::exchange(touched_, {})) passing_[location] = 0;
    const auto passes = [&](std::uint32_t at) {
      return at == goal || (passing_[at] > 0 && passing_[at] == chart_.leaving[at].size());
    };
    std::size_t undecided = 0;
    for (std::deque<std::uint32_t> open{goal}; !open.empty(); open.pop_front()) {
      if (open.size() == 1 && undecided == 0 && passing_[goal] == 0 && leaders_[open.front()] != pending)
        return open.front();
      for (const TransitionId id : chart_.entering[open.front()]) {
        const std::uint32_t source = model_.transitions[id].source;
        if (passing_[source]++ == 0) {
          touched_.push_back(source);
          ++undecided;
        }
        if (source == goal || !passes(source)) continue;
        --undecided;
        open.push_back(source);
      }
    }
    for (const std::uint32_t source : touched_) {
      if (passing_[source] == chart_.leaving[source].size()) continue;
      for (const TransitionId id : chart_.leaving[source]) {
        if (!passes(model_.transitions[id].target)) continue;
        deciders_[goal].push_back(id);
        decided_[id].push_back(goal);
      }
    }
    return goal;
  }

  const Model& model_;
  const Chart& chart_;
  /// By location: how many of its transitions make the goal inevitable.
  std::vector<std::uint32_t> passing_;
  std::vector<std::uint32_t> touched_;
  std::vector<std::uint32_t> leaders_;
  /// These two are by leader.
  std::vector<std::vector<std::uint32_t>> followers_;
  std::vector<Transitions> deciders_;
  std::unordered_map<TransitionId, std::vector<std::uint32_t>> decided_;
};

bool meet(const std::set<std::string>& sends, const std::set<std::string>& receives) {
  if (sends.empty() || receives.empty()) return false;
  return sends.contains("") || receives.contains("") ||
         std::ranges::any_of(sends, [&](const std::string& name) { return receives.contains(name); });
}

/// Finds the direct dependences of one transition at a time, since a whole graph of them can be vast. It
/// leaves out most of what it has found before, so that a closure takes about linear time.
class Dependences {
 public:
  using Found = std::function<void(TransitionId, Dependence)>;

  /// `forward`: it finds those that depend on a transition. Else those that one depends on.
  Dependences(const Model& model, const std::vector<Effects>& effects, bool forward)
      : model_(model),
        effects_(effects),
        forward_(forward),
        charts_(model.machines.size()),
        users_(model.variables.size()),
        writers_(model.variables.size()) {
    for (const MachineId id : model.machines.ids()) {
      charts_[index_of(id)].leaving.resize(model.machines[id].locations.size());
      charts_[index_of(id)].entering.resize(model.machines[id].locations.size());
    }
    for (const TransitionId id : model.transitions.ids()) add(id);
    for (const MachineId machine : model.machines.ids()) {
      charts_[index_of(machine)].restarted =
          std::ranges::any_of(writers_[index_of(model.machines[machine].control)],
                              [&](TransitionId id) { return model.transitions[id].machine != machine; });
    }
  }

  [[nodiscard]] const Transitions& users(VarId variable) const { return users_[index_of(variable)]; }

  void for_each(TransitionId from, const Found& found) {
    const Effects& own = effects_[index_of(from)];
    if (topics_.insert(forward_ ? own.sends : own.receives).second) {
      for (const TransitionId other : talkers_) {
        const Effects& theirs = effects_[index_of(other)];
        if (forward_ ? meet(own.sends, theirs.receives) : meet(theirs.sends, own.receives))
          found(other, Dependence::communication);
      }
    }
    for (const VarId variable : forward_ ? own.stores : own.uses) follow(variable, from, found);
    const Transition& transition = model_.transitions[from];
    if (transition.machine == none<MachineId>) return;
    Control& control =
        controls_.try_emplace(transition.machine, model_, charts_[index_of(transition.machine)])
            .first->second;
    Transitions others;
    forward_ ? control.take_decided(from, others) : control.take_deciders(transition.source, others);
    std::ranges::sort(others, {},
                      [&](TransitionId id) { return std::pair(model_.transitions[id].source, id); });
    for (const TransitionId other : others) found(other, Dependence::control);
  }

 private:
  void add(TransitionId id) {
    const Transition& transition = model_.transitions[id];
    const Effects& effects = effects_[index_of(id)];
    if (transition.machine != none<MachineId>) {
      Chart& chart = charts_[index_of(transition.machine)];
      chart.leaving.at(transition.source).push_back(id);
      chart.entering.at(transition.target).push_back(id);
    }
    for (const VarId variable : effects.uses) users_[index_of(variable)].push_back(id);
    for (const VarId variable : effects.stores) writers_[index_of(variable)].push_back(id);
    if (!effects.sends.empty() || !effects.receives.empty()) talkers_.push_back(id);
  }

  // Between machines any store may reach any use, and so it is with a queue. A location is control.
  void follow(VarId variable, TransitionId from, const Found& found) {
    const Role role = model_.variables[variable].role;
    const MachineId machine = model_.transitions[from].machine;
    const Dependence kind = role == Role::queue     ? Dependence::communication
                            : role == Role::control ? Dependence::control
                                                    : Dependence::data;
    const bool housed = machine != none<MachineId>;
    const bool by_paths = housed && kind == Dependence::data && !charts_[index_of(machine)].restarted;
    const bool only_others = by_paths || (housed && variable == model_.machines[machine].control);
    const auto [carried, first] = carried_.try_emplace({variable, machine});
    Transitions others = by_paths ? carry(variable, from, carried->second) : Transitions{};
    if (first) {
      std::ranges::copy_if(
          (forward_ ? users_ : writers_)[index_of(variable)], std::back_inserter(others),
          [&](TransitionId id) { return !only_others || model_.transitions[id].machine != machine; });
    }
    std::ranges::sort(others);
    for (const TransitionId id : others) found(id, kind);
  }

  /// Marks the locations at which the variable may hold the value that `from` stores, or that it reads.
  /// Returns the transitions that read it, or store it, next to those that were not marked yet.
  Transitions carry(VarId variable, TransitionId from, std::vector<bool>& marked) const {
    const Chart& chart = charts_[index_of(model_.transitions[from].machine)];
    const auto end_of = [&](TransitionId id) {
      return forward_ ? model_.transitions[id].target : model_.transitions[id].source;
    };
    marked.resize(chart.leaving.size());
    Transitions others;
    for (std::vector<std::uint32_t> open{end_of(from)}; !open.empty();) {
      const std::uint32_t at = open.back();
      open.pop_back();
      if (marked[at]) continue;
      marked[at] = true;
      for (const TransitionId id : (forward_ ? chart.leaving : chart.entering)[at]) {
        const Effects& effects = effects_[index_of(id)];
        if ((forward_ ? effects.uses : effects.stores).contains(variable)) others.push_back(id);
        if (!effects.overwrites.contains(variable)) open.push_back(end_of(id));
      }
    }
    return others;
  }

  const Model& model_;
  const std::vector<Effects>& effects_;
  bool forward_;
  std::vector<Chart> charts_;
  std::vector<Transitions> users_;
  std::vector<Transitions> writers_;
  Transitions talkers_;
  std::set<std::set<std::string>> topics_;
  std::map<std::pair<VarId, MachineId>, std::vector<bool>> carried_;
  std::map<MachineId, Control> controls_;
};

}  // namespace

std::vector<Dependent> dependents(const Model& model, const std::vector<TransitionId>& changed,
                                  const std::vector<VarId>& changed_variables) {
  if (changed.empty() && changed_variables.empty()) return {};
  std::vector<Effects> effects = transition_effects(model);
  for (const TransitionId id : model.transitions.ids()) {
    const MachineId machine = model.transitions[id].machine;
    if (machine != none<MachineId>) effects[index_of(id)].uses.insert(model.machines[machine].control);
  }
  std::vector<Dependent> result;
  std::vector<bool> listed(model.transitions.size());
  for (const TransitionId id : changed) listed[index_of(id)] = true;
  for (const bool forward : {true, false}) {
    Dependences dependences(model, effects, forward);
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
      dependences.for_each(from, found);
    }
  }
  std::ranges::sort(result, {}, &Dependent::transition);
  return result;
}

}  // namespace trawl
