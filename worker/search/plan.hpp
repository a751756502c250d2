#pragma once

#include "common/search/job.hpp"
#include "worker/search/stepper.hpp"

namespace trawl {

inline bool outgrows(const Model& model, SiteId site) {
  return site != endless_step && model.sites[site].kind == SiteKind::outgrown;
}

/// Whether the finished graph must be analysed, for cycles or obligations.
inline bool needs_graph(const Job& job) {
  return job.model.recurrence != none<PredicateId> || !job.options.obligations.empty();
}

/// Whether each node carries its ancestors, to be merged with those alone. The analyses of a graph need every
/// merge to be an edge of it, so they merge with all.
inline bool carries_ancestors(const Job& job) {
  return job.options.ancestors_only && job.options.merge != Merge::none && !needs_graph(job) &&
         job.options.jump.milestones.empty();
}

/// Whether nodes have owners, which keep them in visited sets. If not, whole subtrees stay where they are.
inline bool has_owners(const Job& job) { return job.options.merge != Merge::none && !carries_ancestors(job); }

}  // namespace trawl
