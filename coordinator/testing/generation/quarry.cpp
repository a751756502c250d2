#include "coordinator/testing/generation/quarry.hpp"

#include "common/change/comparison.hpp"
#include "common/reduce/prepare.hpp"
#include "coordinator/run/plan.hpp"
#include "coordinator/testing/projection.hpp"

namespace trawl::testing {
namespace {

/// A state with more pairs gets none, unless they are asked for.
constexpr std::size_t most_unasked_pairs = 64;

/// The transitions that an edit added or changed, and those that depend on them.
void add_change_goals(GoalList& goals, ImportOptions options, const std::string& older,
                      const Sources& sources) {
  options.predicates.clear();
  const Model model = import_model(options, sources);
  options.path = older;
  const Comparison comparison = compare_models(import_model(options), model);
  const std::vector<bool> touched = comparison.touched();
  for (const TransitionId id : model.transitions.ids()) {
    if (!goals.counts(id) || !(comparison.pervasive || touched[index_of(id)])) continue;
    goals.add("change", goals.name_of(id), model.transitions[id].position, id);
  }
}

}  // namespace

Quarry::Quarry(const SuiteRequest& request, const Sources& sources, const std::vector<std::uint32_t>& room,
               Goals which) {
  ImportOptions options = import_options(request.search);
  options.outgrown = room;
  plain = import_model(options, sources);
  unseen = project_onto(plain, request.components);
  marked = plain;
  Builder builder(marked);
  GoalList list(builder, coverage_scope(plain, request.search));
  const auto wants = [&](const char* kind) { return std::ranges::count(request.goals, kind) > 0; };
  const Route& route = request.search.route;
  if (which == Goals::wider) {
    add_effect_goals(list, add_boundary_goals(list));
  } else if (wants("boundaries")) {
    add_boundary_goals(list);
  }
  if (wants("states")) add_state_goals(list);
  if (wants("transitions")) add_transition_goals(list);
  if (wants("pairs") || which == Goals::wider)
    add_pair_goals(list, wants("pairs") ? SIZE_MAX : most_unasked_pairs);
  if (!request.changed_since.empty()) add_change_goals(list, options, request.changed_since, sources);
  job.options.jump = request.search.jump;
  if (!route.waypoints.empty()) job.options.jump.milestones = add_purpose_goal(list, route);
  goals = list.take();
  output = mark_outputs(builder);
  job.options.seed = request.search.seed;
  job.model = prepare(marked, {.kind = Goal::Kind::assertions, .keep_depths = true});
}

}  // namespace trawl::testing
