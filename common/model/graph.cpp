#include "common/model/graph.hpp"

#include <utility>

namespace trawl {
namespace {

/// The vertices in the order in which a depth-first search leaves them.
std::vector<std::uint32_t> postorder(const Graph& graph) {
  std::vector<std::uint32_t> order;
  std::vector<bool> seen(graph.size());
  std::vector<std::pair<std::uint32_t, std::size_t>> stack;
  const auto enter = [&](std::uint32_t vertex) {
    if (!seen[vertex]) stack.emplace_back(vertex, 0);
    seen[vertex] = true;
  };
  for (std::uint32_t root = 0; root < graph.size(); ++root) {
    for (enter(root); !stack.empty();) {
      auto& [vertex, edge] = stack.back();
      if (edge < graph[vertex].size()) {
        enter(graph[vertex][edge++]);
      } else {
        order.push_back(vertex);
        stack.pop_back();
      }
    }
  }
  return order;
}

}  // namespace

Graph reversed(const Graph& graph) {
  Graph result(graph.size());
  for (std::uint32_t source = 0; source < graph.size(); ++source) {
    for (const std::uint32_t target : graph[source]) result[target].push_back(source);
  }
  return result;
}

std::vector<bool> reachable(const Graph& graph, const std::vector<std::uint32_t>& roots) {
  std::vector<bool> seen(graph.size());
  for (std::vector<std::uint32_t> open = roots; !open.empty();) {
    const std::uint32_t vertex = open.back();
    open.pop_back();
    if (!seen[vertex]) open.insert(open.end(), graph[vertex].begin(), graph[vertex].end());
    seen[vertex] = true;
  }
  return seen;
}

// Kosaraju's algorithm.
Components::Components(const Graph& graph) : of(graph.size(), UINT32_MAX) {
  const std::vector<std::uint32_t> order = postorder(reversed(graph));
  std::vector<std::uint32_t> open;
  for (auto root = order.rbegin(); root != order.rend(); ++root) {
    if (of[*root] != UINT32_MAX) continue;
    const auto component = static_cast<std::uint32_t>(cyclic.size());
    cyclic.push_back(false);
    of[*root] = component;
    for (open = {*root}; !open.empty();) {
      const std::uint32_t vertex = open.back();
      open.pop_back();
      for (const std::uint32_t next : graph[vertex]) {
        if (next == *root) cyclic.back() = true;
        if (of[next] != UINT32_MAX) continue;
        of[next] = component;
        open.push_back(next);
      }
    }
  }
}

}  // namespace trawl
