// A microstep of SCXML in which several transitions may be selected (appendix D of the Recommendation).

#include <utility>

#include "coordinator/import/statechart/dispatch.hpp"

namespace trawl::statechart {
namespace {

// A route's pick is 0 until a leaf selects it, and then `dropped` or the turn of that leaf.
constexpr std::int64_t dropped = 1;

}  // namespace

struct Dispatch::Selection {
  const Concern& concern;
  std::int64_t turns = dropped;
  /// Each route at each turn at which it can be selected: the order of the effects.
  std::vector<std::pair<const Route*, std::int64_t>> order;
};

/// The earlier of two routes in conflict stays, unless the later one starts strictly within its source.
StmtId Dispatch::keep(Selection& selection, const Route& route, std::int64_t turn) {
  std::vector<ExprId> preempted;
  std::vector<StmtId> steps;
  std::set<const Route*> seen;
  for (const auto& [other, other_turn] : selection.order) {
    if (other_turn == turn || !seen.insert(other).second || !conflict(route, *other)) continue;
    const ExprId kept = out_.binary(Op::less, out_.constant(dropped), out_.load(pick(*other)));
    if (other->source != route.source && chart_.contains(other->source, route.source)) {
      steps.push_back(out_.when(kept, out_.set(pick(*other), dropped)));
    } else {
      preempted.push_back(kept);
    }
  }
  selection.order.emplace_back(&route, turn);
  steps.push_back(out_.set(pick(route), turn));
  return out_.when(out_.is(pick(route), 0),
                   out_.branch(out_.any(preempted), out_.set(pick(route), dropped), out_.sequence(steps)));
}

/// The turn of a leaf at or below `state`, where nothing lower has a route.
StmtId Dispatch::climb(Selection& selection, VertexId state) {
  const std::int64_t turn = ++selection.turns;
  std::vector<VertexId> upwards;
  for (; state != root; state = chart_.vertices[state].parent) upwards.push_back(state);
  StmtId rest = out_.skip();
  for (auto outer = upwards.rbegin(); outer != upwards.rend(); ++outer) {
    const auto own = selection.concern.routes.find(*outer);
    if (own != selection.concern.routes.end())
      rest = among(
          own->second, [&](const Route& route) { return keep(selection, route, turn); }, rest);
  }
  return rest;
}

StmtId Dispatch::select_from(Selection& selection, VertexId state) {
  const auto concerned = selection.concern.children.find(state);
  if (concerned == selection.concern.children.end()) return climb(selection, state);
  if (chart_.vertices[state].kind == Vertex::Kind::parallel) {
    std::vector<StmtId> steps;
    bool climbed = false;
    for (const VertexId region : chart_.substates(state)) {
      if (concerned->second.contains(region)) {
        steps.push_back(select_from(selection, region));
      } else if (!std::exchange(climbed, true)) {
        steps.push_back(climb(selection, state));
      }
    }
    return out_.sequence(steps);
  }
  std::map<std::int64_t, StmtId> cases;
  for (const VertexId child : concerned->second)
    cases[places_.place(child).location] = select_from(selection, child);
  return out_.select(places_.control(state), cases, climb(selection, state));
}

// The routes that stay have domains apart, and vertices are numbered in document order.
StmtId Dispatch::microstep(const Concern& concern, const Routes& routes, Endings endings) {
  Selection selection{concern};
  std::vector<StmtId> choose;
  std::vector<ExprId> any_kept;
  std::multimap<VertexId, std::pair<ExprId, const Leg*>> by_domain;
  for (const Route* route : routes) {
    choose.push_back(out_.set(pick(*route), 0));
    any_kept.push_back(out_.binary(Op::less, out_.constant(dropped), out_.load(pick(*route))));
    by_domain.emplace(route->legs[0].domain, std::pair(any_kept.back(), route->legs.data()));
  }
  choose.push_back(select_from(selection, root));
  std::vector<StmtId> steps;
  for (auto entry = by_domain.rbegin(); entry != by_domain.rend(); ++entry)
    steps.push_back(out_.when(entry->second.first, moves_.leave(*entry->second.second)));
  for (const auto& [route, turn] : selection.order)
    steps.push_back(out_.when(out_.is(pick(*route), turn), effects(route->legs[0], false)));
  for (const auto& [domain, move] : by_domain)
    steps.push_back(out_.when(move.first, moves_.arrive(*move.second)));
  steps.push_back(endings.fired);
  choose.push_back(out_.branch(out_.any(any_kept), out_.sequence(steps), endings.ignored));
  return out_.sequence(choose);
}

}  // namespace trawl::statechart
