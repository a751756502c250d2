#include "coordinator/import/statechart/dispatch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/model/walk.hpp"

namespace trawl::statechart {
namespace {

using Kind = Vertex::Kind;

/// Among more guards than this, a check covers all earlier ones at once.
constexpr std::size_t most_paired_guards = 16;

bool share_trigger(const Edge& first, const Edge& second) {
  if (first.triggers.empty() || second.triggers.empty())
    return first.triggers.empty() == second.triggers.empty();
  return std::ranges::any_of(first.triggers, [&](const Trigger& trigger) {
    return std::ranges::count(second.triggers, trigger.text(), &Trigger::text) > 0;
  });
}

}  // namespace

Dispatch::Dispatch(Emitter& out, Places& places, Expressions& expressions, Moves& moves, std::size_t chart)
    : out_(out),
      places_(places),
      expressions_(expressions),
      moves_(moves),
      index_(chart),
      chart_(out.system.charts[chart]) {}

Guard Dispatch::guard(EdgeId id) {
  if (const auto known = guards_.find(id); known != guards_.end()) return known->second;
  const Edge& edge = chart_.edges[id];
  if (!edge.is_else)
    return guards_[id] =
               edge.guard ? expressions_.guard(*edge.guard, true) : Guard{out_.skip(), out_.boolean(true)};
  std::vector<StmtId> preludes;
  std::vector<ExprId> others;
  for (const EdgeId sibling : chart_.vertices[edge.source].outgoing) {
    if (chart_.edges[sibling].is_else || !share_trigger(edge, chart_.edges[sibling])) continue;
    preludes.push_back(guard(sibling).prelude);
    others.push_back(guard(sibling).condition);
  }
  return guards_[id] = {out_.sequence(preludes), out_.negation(out_.any(others))};
}

Guard Dispatch::guard(const Route& route) {
  std::vector<StmtId> preludes;
  std::vector<ExprId> conditions;
  // Rhapsody's null transition waits only for a state that can finish.
  const auto awaited = [&](VertexId state) {
    if (!route.triggers.empty() || out_.system.is_scxml) return false;
    if (out_.system.semantics == Semantics::uml) return state != route.source;
    const auto can_finish = [&](VertexId id) {
      return chart_.child_of_kind(id, Kind::final) != none<VertexId>;
    };
    const Vertex& vertex = chart_.vertices[state];
    return vertex.activity || can_finish(state) ||
           (vertex.kind == Kind::parallel && std::ranges::any_of(vertex.children, can_finish));
  };
  if (chart_.vertices[route.source].is_state() && awaited(route.source))
    conditions.push_back(moves_.complete(route.source));
  for (const VertexId state : route.joined)
    conditions.push_back(awaited(state) ? moves_.complete(state) : places_.active(state));
  for (const EdgeId edge : route.edges) {
    preludes.push_back(guard(edge).prelude);
    conditions.push_back(guard(edge).condition);
  }
  return {out_.sequence(preludes), out_.all(conditions)};
}

StmtId Dispatch::effects(const Leg& leg, bool but_first_firing) {
  std::vector<StmtId> steps;
  for (const EdgeId edge : leg.edges) {
    if (!but_first_firing || edge != leg.edges[0]) steps.push_back(moves_.fire(edge));
    steps.push_back(moves_.effect(edge));
  }
  return out_.sequence(steps);
}

StmtId Dispatch::whole(const Route& route) {
  if (const auto known = wholes_.find(&route); known != wholes_.end()) return known->second;
  std::vector<StmtId> steps;
  if (route.flaw.empty()) {
    for (const Leg& leg : route.legs) {
      if (!leg.edges.empty()) steps.push_back(moves_.fire(leg.edges[0]));
      steps.insert(steps.end(), {moves_.leave(leg), effects(leg, true), moves_.arrive(leg)});
    }
  } else {
    const Position position = chart_.edges[route.edges.back()].position;
    out_.warn(position, route.flaw);
    out_.at(position);
    steps = {moves_.fire(route.edges[0]), out_.give_up_if_unsure(),
             out_.fault(out_.site(SiteKind::runtime, route.flaw))};
  }
  return wholes_[&route] = out_.sequence(steps);
}

StmtId Dispatch::completed(StmtId move) {
  if (!moves_.may_stop(move)) return move;
  if (go_on_ == none<RoutineId>) {
    out_.at(chart_.vertices[moves_.stops()[0]].position);
    go_on_ = out_.routine("the choices of " + chart_.name);
  }
  return out_.sequence({move, out_.call(go_on_)});
}

// In SCXML an unguarded transition after guarded ones is the way to write `else`, and a general event after a
// special one likewise.
StmtId Dispatch::overlap_checks(const Routes& routes) {
  std::vector<StmtId> checks;
  std::vector<std::pair<const Route*, ExprId>> earlier;
  for (const Route* route : routes) {
    const Guard own = guard(*route);
    const Edge& first = chart_.edges[route->edges[0]];
    const bool ordered = out_.system.semantics == Semantics::scxml;
    if (!out_.is_skip(own.prelude) || (ordered && (!first.guard || out_.bounds().may_fault(own.condition))))
      continue;
    const auto check = [&](ExprId other, const std::string& name, EdgeId parting) {
      const ExprId apart = out_.negation(out_.all({other, own.condition}));
      if (out_.constant_value(apart) == 1) return;
      out_.at(chart_.edges[parting].position);
      const std::string message = fmt::format("{}: {} and '{}' are enabled together", determinism_property,
                                              name, chart_.edges[parting].name);
      checks.push_back(out_.check(out_.any({out_.unsure(), apart}), out_.site(SiteKind::invariant, message)));
      checks_overlap_ = true;
    };
    ExprId any_earlier = out_.boolean(false);
    for (const auto& [other, condition] : earlier) {
      if (ordered && !share_trigger(first, chart_.edges[other->edges[0]])) continue;
      const auto [theirs, ours] = std::ranges::mismatch(other->edges, route->edges);
      if (routes.size() > most_paired_guards) {
        any_earlier = out_.binary(Op::logical_or, any_earlier, condition);
      } else if (theirs != other->edges.end() && ours != route->edges.end()) {
        check(condition, '\'' + chart_.edges[*theirs].name + '\'', *ours);
      }
    }
    check(any_earlier, "another transition", route->edges.back());
    earlier.emplace_back(route, own.condition);
  }
  return out_.sequence(checks);
}

StmtId Dispatch::among(const Routes& routes, const Body& body, StmtId otherwise) {
  const StmtId checks = overlap_checks(routes);
  if (out_.system.semantics == Semantics::scxml) {
    for (auto route = routes.rbegin(); route != routes.rend(); ++route) {
      const Guard own = guard(**route);
      otherwise = out_.sequence({own.prelude, out_.branch(own.condition, body(**route), otherwise)});
    }
    return out_.sequence({checks, otherwise});
  }
  std::vector<StmtId> ways;
  std::vector<StmtId> refusals;
  bool can_refuse = !out_.is_fail(otherwise);
  for (const Route* route : routes) {
    const Guard own = guard(*route);
    ways.push_back(out_.sequence({own.prelude, out_.assume(own.condition), body(*route)}));
    refusals.insert(refusals.end(), {own.prelude, out_.assume(out_.negation(own.condition))});
    can_refuse = can_refuse && out_.constant_value(own.condition) != 1;
  }
  refusals.push_back(otherwise);
  if (can_refuse) ways.push_back(out_.sequence(refusals));
  return out_.sequence({checks, out_.choice(ways)});
}

// An inner state comes before an outer one. `regions` is for a state with several regions that the event
// concerns.
StmtId Dispatch::descend(const Concern& concern, VertexId state, const Body& body, StmtId deferred,
                         StmtId otherwise, const std::function<StmtId(VertexId, StmtId)>& regions) {
  if (concern.deferring.contains(state)) otherwise = deferred;
  if (concern.routes.contains(state)) otherwise = among(concern.routes.at(state), body, otherwise);
  const auto children = concern.children.find(state);
  if (children == concern.children.end()) return otherwise;
  if (chart_.vertices[state].kind == Kind::parallel) {
    return children->second.size() > 1
               ? regions(state, otherwise)
               : descend(concern, *children->second.begin(), body, deferred, otherwise, regions);
  }
  std::map<std::int64_t, StmtId> cases;
  for (const VertexId child : children->second)
    cases[places_.place(child).location] = descend(concern, child, body, deferred, otherwise, regions);
  return out_.select(places_.control(state), cases, otherwise);
}

StmtId Dispatch::event(const Routes& routes, const std::set<VertexId>& deferring, Endings endings) {
  Concern concern{.deferring = deferring};
  std::set<VertexId> states = deferring;
  bool guesses = false;
  for (const Route* route : routes) {
    concern.routes[route->source].push_back(route);
    states.insert(route->source);
    guesses |= !out_.is_skip(guard(*route).prelude);
  }
  // In SCXML each active leaf looks for a transition, so a region that has none still finds its ancestors'.
  bool several = false;
  for (const VertexId state : states) {
    bool in_region = false;
    for (VertexId inner = state; inner != root; inner = chart_.vertices[inner].parent) {
      const VertexId outer = chart_.vertices[inner].parent;
      const bool is_parallel = chart_.vertices[outer].kind == Kind::parallel;
      concern.children[outer].insert(inner);
      in_region |= is_parallel;
      several |= (is_parallel && concern.children[outer].size() > 1) || (in_region && states.contains(outer));
    }
  }
  const StmtId forget = guesses ? expressions_.forget_guesses() : out_.skip();
  if (several && out_.system.semantics == Semantics::scxml)
    return out_.sequence({forget, microstep(concern, routes, endings)});
  const Body body = [&](const Route& route) {
    return out_.sequence({completed(whole(route)), endings.fired});
  };
  const auto regions = [&](VertexId state, StmtId otherwise) {
    return regions_in_turn(concern, state, endings, otherwise);
  };
  return out_.sequence({forget, descend(concern, root, body, endings.deferred, endings.ignored, regions)});
}

VarId Dispatch::pick(const Route& route) {
  if (const auto known = picks_.find(&route); known != picks_.end()) return known->second;
  const std::string name = out_.qualified(index_, chart_.edges[route.edges[0]].name);
  return picks_[&route] = out_.counter("picked(" + name + ")", INT32_MAX, Role::scratch);
}

// Outside SCXML, a transition that leaves no state still conflicts with one that leaves its own.
bool Dispatch::conflict(const Route& first, const Route& second) const {
  const auto leaves = [&](const Route& route, const Route& other) {
    if (out_.system.semantics == Semantics::scxml && other.legs[0].domain == none<VertexId>) return false;
    const auto within = [&](const Leg& leg) {
      if (leg.domain == none<VertexId> || !leg.leaves) return false;
      const auto left = [&](VertexId state) {
        return state != leg.domain && chart_.contains(leg.domain, state);
      };
      return left(other.source) || other.legs[0].domain == leg.domain ||
             (other.legs[0].domain != none<VertexId> && left(other.legs[0].domain));
    };
    return std::ranges::any_of(route.legs, within);
  };
  if (&first == &second || (!leaves(first, second) && !leaves(second, first))) return false;
  const VertexId common = chart_.common_ancestor(first.source, second.source);
  return common == first.source || common == second.source || chart_.vertices[common].kind == Kind::parallel;
}

StmtId Dispatch::leave_stop(VertexId pseudostate) {
  const Vertex& vertex = chart_.vertices[pseudostate];
  Routes routes;
  bool is_free = false;
  for (const Route& route : onward_routes_.emplace_back(
           routes_from(out_.model().sources, chart_, out_.system.semantics, pseudostate))) {
    routes.push_back(&route);
    const Guard own = guard(route);
    is_free |= !out_.is_skip(own.prelude) &&
               std::ranges::all_of(reachable_expressions(out_.model(), {own.condition}), [&](ExprId id) {
                 const Expr& expr = out_.model().exprs[id];
                 return expr.op != Op::load || out_.model().variables[expr.variable].name.starts_with('[');
               });
  }
  out_.at(vertex.position);
  // Where a guard is wholly opaque, the author is trusted that some guard holds.
  const auto is_else = [&](EdgeId edge) { return !chart_.edges[edge].guard; };
  if (is_free && std::ranges::none_of(vertex.outgoing, is_else))
    out_.presume("one of the opaque guards out of {} is always true", out_.qualified(index_, vertex.name));
  const StmtId stuck =
      is_free
          ? out_.fail()
          : out_.sequence(
                {out_.give_up_if_unsure(),
                 out_.fault(out_.site(SiteKind::runtime,
                                      fmt::format("no transition out of '{}' is enabled", vertex.name)))});
  const Body body = [&](const Route& route) {
    return out_.sequence({whole(route), out_.round(), out_.call(go_on_)});
  };
  return out_.sequence({expressions_.forget_guesses(), among(routes, body, stuck)});
}

void Dispatch::conclude() {
  if (go_on_ == none<RoutineId>) return;
  std::map<VertexId, std::map<std::int64_t, StmtId>> by_region;
  for (std::size_t next = 0; next < moves_.stops().size(); ++next) {
    const VertexId stop = moves_.stops()[next];
    by_region[chart_.vertices[stop].parent][places_.place(stop).location] = leave_stop(stop);
  }
  StmtId body = out_.skip();
  for (const auto& [region, cases] : by_region) body = out_.select(places_.control(region), cases, body);
  out_.model().routines[go_on_].body = body;
}

}  // namespace trawl::statechart
