#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "worker/search/make_stepper.hpp"
#include "worker/search/stored_nodes.hpp"

namespace trawl::testing {

/// A model's graph, built and analysed in the plainest way, to hold searches against.
class ReferenceGraph {
 public:
  using Node = std::vector<Word>;

  /// Empty if there are more than `most` nodes.
  static std::optional<ReferenceGraph> of(const Model& model, std::size_t most);

  [[nodiscard]] std::size_t edges() const;
  [[nodiscard]] std::vector<std::int64_t> per_depth(std::uint64_t max_depth) const;
  /// Whether one step or more leads from `from` to a node with `wanted[node]`.
  [[nodiscard]] bool leads_to(std::size_t from, const std::vector<bool>& wanted) const;
  [[nodiscard]] bool has_cycle_through(PredicateId predicate) const;
  [[nodiscard]] bool breaks(const Obligation& obligation) const;
  /// Whether the path starts at depth 0 and follows edges, back to its cycle's start too.
  [[nodiscard]] bool has(const NodePath& path) const;

  std::map<Node, std::size_t> index;
  std::vector<std::vector<std::size_t>> children;
  std::vector<std::uint64_t> depth;
  std::map<PredicateId, std::vector<bool>> satisfied;
  /// The steps of the shortest counterexample for each site.
  std::map<SiteId, std::uint64_t> sites;
};

}  // namespace trawl::testing
