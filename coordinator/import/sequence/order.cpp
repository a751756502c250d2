#include "coordinator/import/sequence/order.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/model/graph.hpp"

namespace trawl::sequence {
namespace {

/// The vertex of an occurrence: its own number, or that of the send if it is one step with it.
Index vertex_of(const Diagram& diagram, const Flow& flow, Index occurrence) {
  const Index message = diagram.occurrences[occurrence].message;
  return message != absent && flow.joint[message] ? diagram.messages[message].send : occurrence;
}

/// What comes before what, in one round of each loop. Only the occurrences that are `counted` order one
/// lifeline after another.
Graph order_of(const Diagram& diagram, const Flow& flow, const std::vector<bool>& counted) {
  const auto count = static_cast<Index>(diagram.occurrences.size());
  const auto of_node = [&](Index id) {
    const Node& node = flow.nodes[id];
    const bool shared = node.kind == Node::Kind::occurrence && counted[node.what];
    return shared ? vertex_of(diagram, flow, node.what) : count + id;
  };
  Graph order(count + flow.nodes.size());
  for (Index id = 0; id < flow.nodes.size(); ++id) {
    const Node& node = flow.nodes[id];
    if (node.kind == Node::Kind::fork) {
      for (const Index thread : flow.nodes[node.next[0]].threads) {
        order[of_node(id)].push_back(of_node(flow.threads[thread].start));
        order[of_node(flow.threads[thread].nodes[0])].push_back(of_node(node.next[0]));
      }
    }
    for (const Index next : node.next) {
      const Node& head = flow.nodes[next];
      const bool repeats = head.kind == Node::Kind::loop && next < id && id <= head.next[0];
      order[of_node(id)].push_back(of_node(repeats ? head.next[1] : next));
    }
  }
  const auto add = [&](Index from, Index to) {
    if (from != absent && to != absent && counted[from] && counted[to])
      order[vertex_of(diagram, flow, from)].push_back(vertex_of(diagram, flow, to));
  };
  for (Index id = 0; id < diagram.messages.size(); ++id) {
    if (!flow.joint[id]) add(diagram.messages[id].send, diagram.messages[id].receive);
  }
  for (const auto& [from, to] : diagram.orderings) add(from, to);
  return order;
}

/// The time at `to` is at most `limit` after that at `from`. A strict limit has -1 as its second part.
struct Edge {
  Index from = absent;
  Index to = absent;
  std::pair<long double, int> limit;
  const Timing* cause = nullptr;
};

/// Bellman and Ford's method. Gives the constraints on a cycle of negative length, if there is one.
std::set<Position> negative_cycle(const std::vector<Edge>& edges, std::size_t vertices) {
  std::map<Index, std::pair<long double, int>> distance;
  std::map<Index, const Edge*> via;
  Index last = absent;
  for (std::size_t round = 0; round <= vertices; ++round) {
    bool changed = false;
    for (const Edge& edge : edges) {
      const auto [length, strictness] = distance[edge.from];
      const std::pair reached(length + edge.limit.first, strictness + edge.limit.second);
      if (reached >= distance[edge.to]) continue;
      distance[edge.to] = reached;
      via[last = edge.to] = &edge;
      changed = true;
    }
    if (!changed) return {};
  }
  for (std::size_t i = 0; i < vertices; ++i) last = via.at(last)->from;
  std::set<Position> causes;
  Index at = last;
  do {
    if (via.at(at)->cause != nullptr) causes.insert(via.at(at)->cause->position);
    at = via.at(at)->from;
  } while (at != last);
  return causes;
}

/// Among what surely happens whenever an occurrence of `context` does. `absent` is the start of the run.
std::set<Position> conflict_in(const Diagram& diagram, const Flow& flow, Index context) {
  std::vector<bool> sure(diagram.occurrences.size());
  for (Index id = 0; id < sure.size(); ++id)
    sure[id] = flow.context_of[id] != absent && flow.encloses(flow.context_of[id], context);
  const auto loop_of = [&](Index occurrence) { return flow.contexts[flow.context_of[occurrence]].loop; };
  std::vector<Edge> edges;
  std::set<Index> ends;
  for (const Timing& timing : diagram.timings) {
    const auto [from, to] = timing.span;
    if (!sure[to] || from == to || (from != absent && (!sure[from] || loop_of(from) != loop_of(to))))
      continue;
    const Index first = from == absent ? absent : vertex_of(diagram, flow, from);
    const Index second = vertex_of(diagram, flow, to);
    if (timing.high)
      edges.push_back({first, second, {timing.high->nanoseconds, timing.high->strict ? -1 : 0}, &timing});
    if (timing.low)
      edges.push_back({second, first, {-timing.low->nanoseconds, timing.low->strict ? -1 : 0}, &timing});
    ends.insert({first, second});
  }
  ends.erase(absent);
  const Graph order = order_of(diagram, flow, sure);
  for (const Index earlier : ends) {
    edges.push_back({earlier, absent});
    const std::vector<bool> after = reachable(order, {earlier});
    for (const Index later : ends) {
      if (later != earlier && after[later]) edges.push_back({later, earlier});
    }
  }
  return negative_cycle(edges, ends.size() + 1);
}

}  // namespace

Index cyclic_occurrence(const Diagram& diagram, const Flow& flow) {
  const Components components(order_of(diagram, flow, std::vector<bool>(diagram.occurrences.size(), true)));
  for (Index occurrence = 0; occurrence < diagram.occurrences.size(); ++occurrence) {
    if (components.on_cycle(occurrence)) return occurrence;
  }
  return absent;
}

std::vector<std::string> timing_conflicts(const Diagram& diagram, const Flow& flow, const Sources& sources) {
  constexpr std::size_t most_constraints = 60;  // The work grows with their fourth power.
  if (diagram.timings.size() > most_constraints) return {};
  std::set<Index> contexts;
  for (const Timing& timing : diagram.timings) {
    contexts.insert(flow.context_of[timing.span.to]);
    if (timing.span.from != absent) contexts.insert(flow.context_of[timing.span.from]);
  }
  contexts.erase(absent);
  std::set<std::set<Position>> conflicts;
  for (const Index context : contexts) conflicts.insert(conflict_in(diagram, flow, context));
  std::vector<std::string> warnings;
  for (std::set<Position> conflict : conflicts) {
    if (conflict.empty()) continue;
    const Position last = conflict.extract(std::prev(conflict.end())).value();
    std::vector<std::string> others(conflict.size());
    std::ranges::transform(conflict, others.begin(), [&](Position other) { return sources.where(other); });
    warnings.push_back(sources.diagnostic(
        last, "warning",
        others.empty() ? "this time constraint contradicts itself, or the order of its events"
                       : fmt::format("this time constraint cannot be met together with {}",
                                     fmt::join(others, " and "))));
  }
  return warnings;
}

}  // namespace trawl::sequence
