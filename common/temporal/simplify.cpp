#include <algorithm>
#include <map>

#include "common/temporal/automaton.hpp"

namespace trawl {
namespace {

using Edge = Automaton::Edge;
using State = Automaton::State;
constexpr std::uint32_t accept_all = Automaton::accept_all;

Graph graph_of(const std::vector<State>& states) {
  Graph graph(states.size());
  for (std::size_t source = 0; source < states.size(); ++source) {
    for (const Edge& edge : states[source].edges) {
      if (edge.target != accept_all) graph[source].push_back(edge.target);
    }
  }
  return graph;
}

/// `state` with its targets renamed, and its edges sorted and distinct.
State renamed(State state, const std::vector<std::uint32_t>& names) {
  for (Edge& edge : state.edges) {
    if (edge.target != accept_all) edge.target = names[edge.target];
  }
  std::ranges::sort(state.edges);
  state.edges.erase(std::unique(state.edges.begin(), state.edges.end()), state.edges.end());
  return state;
}

/// Drops an edge where another with a weaker guard leads to the same state or accepts at once.
void drop_covered_edges(State& state) {
  const std::vector<Edge> edges = state.edges;
  std::erase_if(state.edges, [&](const Edge& edge) {
    return std::ranges::any_of(edges, [&](const Edge& other) {
      return (other.target == edge.target || other.target == accept_all) &&
             std::ranges::includes(edge.guard, other.guard) && other != edge;
    });
  });
}

/// Keeps the start, and the states that it reaches from which some run is accepted.
void drop_useless_states(std::vector<State>& states) {
  const Graph graph = graph_of(states);
  const Components components(graph);
  std::vector<std::uint32_t> goals;
  for (std::uint32_t id = 0; id < states.size(); ++id) {
    State& state = states[id];
    state.accepting &= components.on_cycle(id);
    if (state.accepting || std::ranges::count(state.edges, accept_all, &Edge::target) > 0)
      goals.push_back(id);
  }
  const std::vector<bool> useful = reachable(reversed(graph), goals);
  const std::vector<bool> reached = reachable(graph, {0});
  std::vector<std::uint32_t> names(states.size());
  std::vector<State> kept;
  for (std::uint32_t id = 0; id < states.size(); ++id) {
    if (id != 0 && !(useful[id] && reached[id])) continue;
    names[id] = kept.size();
    std::erase_if(states[id].edges,
                  [&](const Edge& edge) { return edge.target != accept_all && !useful[edge.target]; });
    kept.push_back(std::move(states[id]));
  }
  for (State& state : kept) state = renamed(std::move(state), names);
  states = std::move(kept);
}

/// A state on no cycle may accept or not as it likes, so it does as one with the same edges does.
void imitate_accepting_states(std::vector<State>& states) {
  const Components components(graph_of(states));
  std::map<std::vector<Edge>, bool> accepts;
  for (const State& state : states) accepts[state.edges] |= state.accepting;
  for (std::uint32_t id = 0; id < states.size(); ++id) {
    if (!components.on_cycle(id)) states[id].accepting = accepts[states[id].edges];
  }
}

}  // namespace

// Splits classes until they are stable.
void merge_alike_states(std::vector<State>& states) {
  std::vector<std::uint32_t> classes(states.size());
  for (std::size_t count = 1;;) {
    std::map<State, std::uint32_t> numbers;
    std::vector<std::uint32_t> finer;
    finer.reserve(states.size());
    for (const State& state : states) {
      finer.push_back(numbers.try_emplace(renamed(state, classes), numbers.size()).first->second);
    }
    if (numbers.size() == count) {
      states.resize(count);
      for (const auto& [state, number] : numbers) states[number] = state;
      return;
    }
    count = numbers.size();
    classes = std::move(finer);
  }
}

void simplify(Automaton& automaton) {
  std::vector<State>& states = automaton.states;
  for (std::size_t before = 0; before != states.size();) {
    before = states.size();
    drop_useless_states(states);
    imitate_accepting_states(states);
    merge_alike_states(states);
    for (State& state : states) drop_covered_edges(state);
    drop_useless_states(states);
  }
}

}  // namespace trawl
