#pragma once

#include "coordinator/run/stored_run.hpp"

namespace trawl {

/// The first search of a run, as of its last checkpoint.
struct StoredSearch {
  /// Throws InputError if it stored no nodes.
  explicit StoredSearch(const StoredRun& run);

  std::string folder;
  Job job;
  Checkpoint last;
};

}  // namespace trawl
