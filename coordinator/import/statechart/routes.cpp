#include "coordinator/import/statechart/routes.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl::statechart {
namespace {

using Kind = Vertex::Kind;

constexpr std::size_t max_routes = 10'000;
constexpr std::size_t max_route_edges = 500;

class RouteFinder {
 public:
  RouteFinder(const Sources& sources, const Chart& chart, Semantics semantics)
      : sources_(sources), chart_(chart), semantics_(semantics) {}

  std::vector<Route> from(VertexId source) {
    const Route route{.source = source, .legs = {{.from = source}}};
    if (chart_.vertices[source].kind == Kind::fork) {
      fork(route, source);
    } else {
      branch(route, source);
    }
    return std::move(routes_);
  }

 private:
  void branch(const Route& route, VertexId at) {
    const Vertex& vertex = chart_.vertices[at];
    if (++visits_ > 10 * max_routes || routes_.size() > max_routes || route.edges.size() > max_route_edges) {
      sources_.fail(
          vertex.position,
          fmt::format("the ways through these junctions pass the limit of {} ways or {} transitions on one",
                      max_routes, max_route_edges));
    }
    for (const EdgeId edge : vertex.outgoing) {
      if (std::ranges::count(route.edges, edge) > 0)
        sources_.fail(vertex.position, fmt::format("'{}' lies on a cycle of junctions", vertex.name));
      follow(route, edge);
    }
  }

  void add(Route& route, EdgeId edge) const {
    route.edges.push_back(edge);
    route.legs.back().edges.push_back(edge);
    if (!chart_.edges[route.edges[0]].triggers.empty() && edge != route.edges[0]) return;
    for (const Trigger& trigger : chart_.edges[edge].triggers) route.triggers.push_back(&trigger);
  }

  void follow(Route route, EdgeId edge) {
    add(route, edge);
    const std::vector<VertexId>& targets = chart_.edges[edge].targets;
    if (targets.empty()) return routes_.push_back(std::move(route));
    const VertexId at = targets[0];
    const Kind kind = chart_.vertices[at].kind;
    if (kind == Kind::junction || (kind == Kind::choice && semantics_ == Semantics::rhapsody))
      return branch(route, at);
    if (kind == Kind::fork) return fork(std::move(route), at);
    if (kind == Kind::join) return join(std::move(route), at, edge);
    if (kind == Kind::entry_point) return come_in(std::move(route), at);
    if (kind == Kind::exit_point) return go_out(std::move(route), at);
    close(route, targets);
    routes_.push_back(std::move(route));
  }

  [[nodiscard]] std::vector<VertexId> targets_from(VertexId vertex) const {
    std::vector<VertexId> targets;
    for (const EdgeId edge : chart_.vertices[vertex].outgoing)
      targets.insert(targets.end(), chart_.edges[edge].targets.begin(), chart_.edges[edge].targets.end());
    return targets;
  }

  void fork(Route route, VertexId at) {
    for (const EdgeId edge : chart_.vertices[at].outgoing) add(route, edge);
    const std::vector<VertexId> targets = targets_from(at);
    const auto on_border = [&](VertexId target) {
      return chart_.vertices[target].kind == Kind::entry_point ||
             chart_.vertices[target].kind == Kind::exit_point;
    };
    if (targets.empty() || !can_coexist(chart_, targets) || std::ranges::any_of(targets, on_border)) {
      route.flaw =
          fmt::format("the fork '{}' must lead into different regions of a state", chart_.vertices[at].name);
    } else {
      close(route, targets);
    }
    if (!route.edges.empty()) routes_.push_back(std::move(route));
  }

  void join(Route route, VertexId at, EdgeId arrival) {
    for (const EdgeId edge : chart_.vertices[at].incoming) {
      if (edge == arrival) continue;
      if (!chart_.vertices[chart_.edges[edge].source].is_state())
        route.flaw =
            fmt::format("the transitions into the join '{}' must come from states", chart_.vertices[at].name);
      route.joined.push_back(chart_.edges[edge].source);
      add(route, edge);
    }
    if (!route.flaw.empty()) route.joined.clear();
    branch(route, at);
  }

  void come_in(Route route, VertexId point) {
    close(route, {point});
    route.legs.push_back({.from = point});
    const std::vector<VertexId> targets = targets_from(point);
    if (targets.size() > 1 && can_coexist(chart_, targets)) return fork(std::move(route), point);
    if (!targets.empty()) return branch(route, point);
    close(route, {});
    routes_.push_back(std::move(route));
  }

  void go_out(Route route, VertexId point) {
    const VertexId state = chart_.vertices[point].parent;
    Leg& leg = route.legs.back();
    leg.domain = state;
    leg.enters = false;
    if (!chart_.contains(state, leg.from) || (state != root && chart_.vertices[point].outgoing.empty())) {
      route.flaw = fmt::format("the exit point '{}' needs a way to it from within its state, and a way on",
                               chart_.vertices[point].name);
    }
    if (state == root || !route.flaw.empty()) return routes_.push_back(std::move(route));
    route.legs.push_back({.from = state});
    branch(route, point);
  }

  void close(Route& route, const std::vector<VertexId>& targets) const {
    Leg& leg = route.legs.back();
    leg.targets = targets;
    const auto state_of = [&](VertexId id) {
      return chart_.vertices[id].kind == Kind::entry_point ? chart_.vertices[id].parent : id;
    };
    const VertexId from = state_of(leg.from);
    const bool inward =
        std::ranges::all_of(targets, [&](VertexId id) { return id != from && chart_.contains(from, id); });
    const bool local = !leg.edges.empty() && chart_.edges[leg.edges[0]].kind == Edge::Kind::local;
    std::vector<VertexId> ends = route.legs.size() == 1 ? route.joined : std::vector<VertexId>{};
    for (const VertexId target : targets) ends.push_back(state_of(target));
    if (inward && from != leg.from) {
      leg.domain = from;
      leg.leaves = false;
    } else if (inward && local &&
               (chart_.vertices[from].kind == Kind::state || semantics_ != Semantics::scxml)) {
      const bool whole = chart_.vertices[from].kind == Kind::state || targets.size() > 1;
      leg.domain = whole ? from : chart_.child_towards(from, targets[0]);
      if (!chart_.vertices[leg.domain].is_state()) leg.domain = from;
    } else if (local && semantics_ != Semantics::scxml && chart_.contains(targets[0], from)) {
      leg.domain = targets[0];
    } else {
      ends.push_back(from);
      leg.domain = region_around(chart_, ends);
    }
  }

  const Sources& sources_;
  const Chart& chart_;
  Semantics semantics_;
  std::vector<Route> routes_;
  std::size_t visits_ = 0;
};

}  // namespace

std::vector<Route> routes_from(const Sources& sources, const Chart& chart, Semantics semantics,
                               VertexId source) {
  return RouteFinder(sources, chart, semantics).from(source);
}

VertexId region_around(const Chart& chart, const std::vector<VertexId>& vertices) {
  VertexId around = vertices[0];
  for (const VertexId vertex : vertices) around = chart.common_ancestor(around, vertex);
  while (around != root &&
         (chart.vertices[around].kind != Kind::state || std::ranges::count(vertices, around) > 0))
    around = chart.vertices[around].parent;
  return around;
}

bool can_coexist(const Chart& chart, const std::vector<VertexId>& vertices) {
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    for (std::size_t k = 0; k < i; ++k) {
      if (!chart.orthogonal(vertices[i], vertices[k])) return false;
    }
  }
  return true;
}

}  // namespace trawl::statechart
