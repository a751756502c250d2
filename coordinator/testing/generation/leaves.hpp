#pragma once

#include "coordinator/run/stored_run.hpp"
#include "coordinator/testing/generation/suite.hpp"

namespace trawl::testing {

inline constexpr std::size_t max_leaf_tests = 10'000;

/// A test for each leaf of the tree that `run` explored without reductions. It has no goals. `watcher` is
/// told of leaves that get none. Throws InputError.
Suite suite_of_leaves(const StoredRun& run, Watcher& watcher);

}  // namespace trawl::testing
