#pragma once

#include <string>
#include <vector>

#include "common/model/model.hpp"

namespace trawl {

inline constexpr std::size_t max_waypoints = 256;

/// What a path is to pass through.
struct Route {
  /// Names of transitions, states and messages, and conditions.
  std::vector<std::string> waypoints;
  /// The waypoints that name nothing. The importer makes a predicate of each.
  std::vector<std::string> conditions;
  bool any_order = false;

  bool operator==(const Route&) const = default;
};

/// Whether `text` is the name of a transition, a state or a message, and of no variable.
bool names_waypoint(const Model& model, const std::string& text);

/// Makes each node remember which waypoints its path has passed. Returns a predicate for each, and last one
/// for the whole route.
std::vector<PredicateId> add_milestones(Model& model, const Route& route);

}  // namespace trawl
