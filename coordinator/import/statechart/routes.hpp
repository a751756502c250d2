#pragma once

#include <string>
#include <vector>

#include "coordinator/import/statechart/chart.hpp"

namespace trawl::statechart {

/// The states within `domain` are left, the edges have their effects, and the targets are entered.
struct Leg {
  VertexId from = none<VertexId>;
  /// `none` if no state is left or entered.
  VertexId domain = none<VertexId>;
  std::vector<EdgeId> edges;
  std::vector<VertexId> targets;
  /// False from an entry point inwards, and up to an exit point.
  bool leaves = true;
  bool enters = true;
};

/// A compound transition: one way through junctions, forks, joins and connection points. All its guards are
/// read before it starts. It ends in states, or at a choice.
struct Route {
  VertexId source = none<VertexId>;
  std::vector<EdgeId> edges;
  /// The other sources of its joins.
  std::vector<VertexId> joined;
  std::vector<const Trigger*> triggers;
  std::vector<Leg> legs;
  /// If not empty, why it cannot be taken to its end.
  std::string flaw;
};

/// The routes that start at a state or a pseudostate, in the order of the edges. Throws InputError.
std::vector<Route> routes_from(const Sources& sources, const Chart& chart, Semantics semantics,
                               VertexId source);

/// The innermost vertex with one active child that holds all of `vertices` strictly; at most the root.
VertexId region_around(const Chart& chart, const std::vector<VertexId>& vertices);

/// Whether one configuration can hold them all.
bool can_coexist(const Chart& chart, const std::vector<VertexId>& vertices);

}  // namespace trawl::statechart
