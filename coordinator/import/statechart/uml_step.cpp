// An event that concerns several regions, in UML and Rhapsody: every guard is read first, and then each
// transition fires whole, in any order, unless one in conflict with it has.

#include <algorithm>

#include "coordinator/import/statechart/dispatch.hpp"

namespace trawl::statechart {

Dispatch::Routes Dispatch::routes_within(const Concern& concern, VertexId state) const {
  Routes routes;
  for (const auto& [source, own] : concern.routes) {
    if (source != state && chart_.contains(state, source))
      routes.insert(routes.end(), own.begin(), own.end());
  }
  return routes;
}

ExprId Dispatch::any_picked(const Routes& routes) {
  std::vector<ExprId> picked;
  picked.reserve(routes.size());
  for (const Route* route : routes) picked.push_back(out_.is(pick(*route), 1));
  return out_.any(picked);
}

/// Picks a route in each region of `state`. If there is none, and no region defers the event: `otherwise`.
StmtId Dispatch::mark(const Concern& concern, VertexId state, VarId deferral, StmtId otherwise) {
  const bool can_defer = deferral != none<VarId>;
  const VarId own = can_defer ? out_.flag("(deferred)", Role::scratch) : none<VarId>;
  const Body body = [&](const Route& route) { return out_.set(pick(route), 1); };
  const auto regions = [&](VertexId inner, StmtId rest) { return mark(concern, inner, own, rest); };
  std::vector<StmtId> steps;
  if (can_defer) steps.push_back(out_.set(own, 0));
  for (const VertexId region : concern.children.at(state))
    steps.push_back(
        descend(concern, region, body, can_defer ? out_.set(own, 1) : out_.skip(), out_.skip(), regions));
  if (can_defer) otherwise = out_.branch(out_.load(own), out_.set(deferral, 1), otherwise);
  steps.push_back(out_.when(out_.negation(any_picked(routes_within(concern, state))), otherwise));
  return out_.sequence(steps);
}

StmtId Dispatch::regions_in_turn(const Concern& concern, VertexId state, Endings endings, StmtId otherwise) {
  const Routes routes = routes_within(concern, state);
  const VarId deferral = concern.deferring.empty() ? none<VarId> : out_.flag("(deferred)", Role::scratch);
  std::vector<StmtId> steps;
  if (deferral != none<VarId>) {
    steps.push_back(out_.set(deferral, 0));
    otherwise = out_.branch(out_.load(deferral), endings.deferred, otherwise);
  }
  // The routes of one region exclude each other, so they make one part unless it has regions itself.
  std::map<VertexId, std::pair<Routes, std::vector<StmtId>>> by_region;
  for (const Route* route : routes) {
    std::vector<StmtId> unpick{out_.set(pick(*route), 0)};
    for (const Route* other : routes) {
      if (chart_.orthogonal(route->source, other->source) && conflict(*route, *other))
        unpick.push_back(out_.set(pick(*other), 0));
    }
    VertexId region = route->source;
    while (chart_.vertices[chart_.vertices[region].parent].kind != Vertex::Kind::parallel)
      region = chart_.vertices[region].parent;
    by_region[region].first.push_back(route);
    // A choice may have led an earlier route out of this one's source.
    by_region[region].second.push_back(
        out_.sequence({out_.assume(out_.is(pick(*route), 1)), out_.sequence(unpick),
                       out_.when(places_.active(route->source), completed(whole(*route)))}));
  }
  std::vector<Emitter::Part> parts;
  parts.reserve(by_region.size());
  for (const auto& [region, ways] : by_region)
    parts.push_back({any_picked(ways.first), out_.choice(ways.second)});
  steps.push_back(mark(concern, state, deferral, out_.skip()));
  steps.push_back(
      out_.branch(any_picked(routes), out_.sequence({out_.in_any_order(parts), endings.fired}), otherwise));
  return out_.sequence(steps);
}

}  // namespace trawl::statechart
