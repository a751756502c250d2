#pragma once

#include <cstdint>
#include <vector>

namespace trawl {

/// The successors of each vertex: of an automaton, of a machine's locations, or of statements.
using Graph = std::vector<std::vector<std::uint32_t>>;

Graph reversed(const Graph& graph);

/// Marks `roots` and all that they lead to.
std::vector<bool> reachable(const Graph& graph, const std::vector<std::uint32_t>& roots);

/// Strongly connected components, numbered so that no edge leads to a higher number.
struct Components {
  explicit Components(const Graph& graph);

  std::vector<std::uint32_t> of;  ///< By vertex.
  std::vector<bool> cyclic;       ///< By component.

  [[nodiscard]] bool on_cycle(std::uint32_t vertex) const { return cyclic[of[vertex]]; }
};

}  // namespace trawl
