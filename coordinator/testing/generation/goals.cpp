#include "coordinator/testing/generation/goals.hpp"

#include <set>

#include "common/analysis/steps.hpp"
#include "common/model/rewrite.hpp"
#include "coordinator/export/words.hpp"

namespace trawl::testing {
namespace {

using Place = std::pair<MachineId, std::uint32_t>;

TransitionId add_marker(Model& model) { return model.transitions.add({.written = false}); }

/// The transitions that count, by the location that `end` names.
std::map<Place, std::vector<TransitionId>> by_place(const GoalList& goals, std::uint32_t Transition::*end) {
  const Model& model = goals.builder().model();
  std::map<Place, std::vector<TransitionId>> places;
  for (const TransitionId id : model.transitions.ids()) {
    const Transition& transition = model.transitions[id];
    if (!goals.counts(id) || transition.machine == none<MachineId> || transition.*end == 0) continue;
    places[{transition.machine, transition.*end}].push_back(id);
  }
  return places;
}

}  // namespace

void GoalList::add(const std::string& kind, const std::string& text, Position position,
                   TransitionId transition) {
  const auto [entry, is_new] = places_.try_emplace({kind, text, position}, goals_.size());
  if (is_new) goals_.push_back({kind, text, position, {}});
  goals_[entry->second].transitions.push_back(transition);
}

StmtId GoalList::add(const std::string& kind, const std::string& text, Position position) {
  const TransitionId marker = add_marker(builder_.model());
  add(kind, text, position, marker);
  return builder_.fire(marker);
}

std::string GoalList::name_of(MachineId machine, const std::string& part) const {
  return owner_name(builder_.model(), machine, scope_) + '.' + one_line(part, 60);
}

std::string GoalList::name_of(TransitionId transition) const {
  const Transition& row = builder_.model().transitions[transition];
  return name_of(row.machine, row.label);
}

bool GoalList::counts(TransitionId transition) const {
  const Model& model = builder_.model();
  const Transition& row = model.transitions[transition];
  return row.written && (row.machine == none<MachineId> || !model.machines[row.machine].observer);
}

void add_transition_goals(GoalList& goals) {
  const Model& model = goals.builder().model();
  for (const TransitionId id : model.transitions.ids()) {
    if (goals.counts(id)) goals.add("transition", goals.name_of(id), model.transitions[id].position, id);
  }
}

void add_state_goals(GoalList& goals) {
  Builder& builder = goals.builder();
  const Model& model = builder.model();
  auto leaving = by_place(goals, &Transition::source);
  auto entering = by_place(goals, &Transition::target);
  // A machine none of whose transitions count lies outside the component under test.
  std::set<MachineId> outside;
  for (const Transition& transition : model.transitions) outside.insert(transition.machine);
  for (const auto& [place, transitions] : leaving) outside.erase(place.first);
  std::vector<StmtId> watches;
  for (const MachineId id : model.machines.ids()) {
    const Machine& machine = model.machines[id];
    if (machine.observer || outside.contains(id)) continue;
    const bool draws = std::ranges::any_of(machine.locations, &Location::drawn);
    std::map<std::int64_t, StmtId> cases;
    for (std::uint32_t at = 1; at < machine.locations.size(); ++at) {
      const Location& location = machine.locations[at];
      if (draws ? !location.drawn : leaving[{id, at}].empty()) continue;
      const std::string name = goals.name_of(id, location.name);
      cases[at] = goals.add("state", name, location.position);
      // A step can also pass through a state without resting there.
      for (const TransitionId way : entering[{id, at}]) goals.add("state", name, location.position, way);
      for (const TransitionId way : leaving[{id, at}]) goals.add("state", name, location.position, way);
    }
    if (!cases.empty())
      watches.push_back(builder.select(builder.load(machine.control), cases, builder.skip()));
  }
  after_each_step(builder, builder.sequence(watches));
}

// Each transition has a flag of its own, set from its firing until its target is left. One variable for each
// machine would clash where parallel branches of a step fire different transitions.
void add_pair_goals(GoalList& goals, std::size_t most) {
  Builder& builder = goals.builder();
  Model& model = builder.model();
  const auto leaving = by_place(goals, &Transition::source);
  std::map<TransitionId, std::vector<StmtId>> before;
  std::map<TransitionId, StmtId> raises;
  std::vector<StmtId> lapses;
  for (const auto& [place, firsts] : by_place(goals, &Transition::target)) {
    if (!leaving.contains(place) || firsts.size() * leaving.at(place).size() > most) continue;
    for (const TransitionId first : firsts) {
      const VarId flag = add_mark(model, "after " + std::to_string(index_of(first)), Role::internal);
      const StmtId lower = builder.assign(flag, builder.boolean(false));
      raises[first] = builder.assign(flag, builder.boolean(true));
      const ExprId left = builder.negation(builder.is_at(place.first, place.second));
      lapses.push_back(builder.branch(builder.all({builder.load(flag), left}), lower, builder.skip()));
      for (const TransitionId second : leaving.at(place)) {
        const std::string text = goals.name_of(first) + " (line " +
                                 std::to_string(model.transitions[first].position.line) + "), then " +
                                 goals.name_of(second);
        const StmtId met = goals.add("pair", text, model.transitions[second].position);
        before[second].push_back(
            builder.branch(builder.load(flag), builder.sequence({met, lower}), builder.skip()));
      }
    }
  }
  rewrite(builder, {.statement = [&](StmtId id, const Stmt& stmt) {
            if (stmt.kind != StmtKind::fire) return none<StmtId>;
            std::vector<StmtId> steps = before[TransitionId{stmt.id}];
            steps.push_back(id);
            if (raises.contains(TransitionId{stmt.id})) steps.push_back(raises[TransitionId{stmt.id}]);
            return builder.sequence(steps);
          }});
  after_each_step(builder, builder.sequence(lapses));
}

std::vector<PredicateId> add_purpose_goal(GoalList& goals, const Route& route) {
  Builder& builder = goals.builder();
  std::vector<PredicateId> milestones = add_milestones(builder.model(), route);
  const ExprId arrived = builder.model().predicates[milestones.back()].condition;
  const std::string text = joined(route.waypoints, route.any_order ? " and " : ", then ");
  after_each_step(builder, builder.branch(arrived, goals.add("purpose", text, {}), builder.skip()));
  return milestones;
}

bool is_output(const Model& model, const Stmt& stmt) {
  return stmt.kind == StmtKind::observe && model.events[EventId{stmt.id}].kind == EventKind::output;
}

TransitionId mark_outputs(Builder& builder) {
  Model& model = builder.model();
  if (std::ranges::count(model.events, EventKind::output, &Event::kind) == 0) return none<TransitionId>;
  const TransitionId marker = add_marker(model);
  const StmtId fire = builder.fire(marker);
  rewrite(builder, {.statement = [&](StmtId id, const Stmt& stmt) {
            return is_output(model, stmt) ? builder.sequence({id, fire}) : none<StmtId>;
          }});
  return marker;
}

}  // namespace trawl::testing
