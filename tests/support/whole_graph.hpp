#pragma once

#include <cstddef>
#include <set>

#include "common/model/model.hpp"

namespace trawl::testing {

/// What a plain breadth-first search of a model finds. It merges equal nodes only, and goes on past
/// violations.
struct WholeGraph {
  std::size_t states = 0;
  /// False if the search stopped at its limit.
  bool complete = true;
  /// The number of paths of up to 40 steps, modulo 2^64: equal for graphs that unfold to the same tree.
  std::uint64_t paths = 0;
  std::set<SiteId> sites;
  /// The transitions of the author's that some step fired.
  std::set<TransitionId> fired;
  /// The predicates that some node satisfies.
  std::set<PredicateId> satisfied;
  /// Whether a cycle goes through `Model::recurrence`.
  bool recurs = false;

  [[nodiscard]] bool violated() const { return recurs || !sites.empty(); }
};

WholeGraph whole_graph(const Model& model, std::size_t max_states = 100'000);

}  // namespace trawl::testing
