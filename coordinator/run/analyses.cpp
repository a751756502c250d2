#include "coordinator/run/analyses.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/analysis/livelock.hpp"
#include "common/analysis/synchronisation.hpp"
#include "common/errors.hpp"
#include "coordinator/import/against/against.hpp"
#include "coordinator/run/plan.hpp"

namespace trawl {
namespace {

/// Hit-or-Jump replaces the search that these options are for.
void check_route(const Request& request) {
  if (request.route.waypoints.empty()) {
    if (!request.route.any_order && request.jump == JumpOptions{}) return;
    throw InputError("trawl: error: --any-order and the --jump options need --through");
  }
  if (request.route.waypoints.size() > max_waypoints) {
    throw InputError(fmt::format("trawl: error: --through may be given {} times at most", max_waypoints));
  }
  const std::pair<const char*, bool> others[] = {{"--property", !request.properties.empty()},
                                                 {"--observe", !request.observe.empty()},
                                                 {"--reach", !request.reach.empty()},
                                                 {"--avoid", !request.avoid.empty()},
                                                 {"--prefer", !request.prefer.empty()},
                                                 {"--until-covered", request.until_covered},
                                                 {"--filter", !request.filters.empty()},
                                                 {"--order", !request.order.empty()},
                                                 {"--shortest", request.shortest},
                                                 {"--depth", request.max_depth != unlimited},
                                                 {"--max-steps", request.max_steps != unlimited},
                                                 {"--max-nodes", request.max_nodes != unlimited},
                                                 {"--max-width", request.max_width != unlimited}};
  for (const auto& [name, given] : others) {
    if (given) throw InputError(fmt::format("trawl: error: --through cannot be combined with {}", name));
  }
}

}  // namespace

std::vector<std::string> analysis_names() { return {livelock_property, synchronisation_property}; }

Analyses add_analyses(Model& model, const std::string& property, const Route& route) {
  Analyses added;
  against::watch_scenario(model, property);
  if (property == livelock_property) add_livelock_property(model);
  if (property == synchronisation_property) {
    for (auto& [obligation, doubt] : add_queue_obligations(model)) {
      if (!doubt.empty()) added.doubts[added.obligations.size()] = std::move(doubt);
      added.obligations.push_back(obligation);
    }
  }
  if (!route.waypoints.empty()) added.milestones = add_milestones(model, route);
  return added;
}

Model import_request(Request& request) {
  check_route(request);
  Model model = import_model(import_options(request));
  Route& route = request.route;
  for (const std::string& text : route.waypoints) {
    if (!names_waypoint(model, text) && std::ranges::count(route.conditions, text) == 0) {
      route.conditions.push_back(text);
    }
  }
  if (route.conditions.empty()) return model;
  try {
    return import_model(import_options(request), model.sources);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{}\nnote: a --through that names no transition, state or message is read as a condition",
                    error.what()));
  }
}

}  // namespace trawl
