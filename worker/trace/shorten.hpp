#pragma once

#include "common/search/job.hpp"
#include "worker/search/stepper.hpp"
#include "worker/search/stored_nodes.hpp"

namespace trawl {

/// A path to the same subject that is no longer than `path`, found with about `budget` expansions.
/// With `keep_end`, it also ends in the same node.
NodePath shorten(NodePath path, const Subject& subject, const Job& job, Stepper& stepper,
                 std::uint64_t budget, bool keep_end);

}  // namespace trawl
