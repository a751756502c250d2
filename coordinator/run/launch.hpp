#pragma once

#include <cstdint>
#include <string>

#include "common/search/job.hpp"
#include "coordinator/run/watcher.hpp"

namespace trawl {

/// Where searches run.
struct Placement {
  /// Zero: the cores that each worker may use.
  std::uint32_t threads = 0;
  /// Zero: this process, or the ranks of the job that it was started in.
  std::uint32_t workers = 0;
  std::string hostfile;
};

/// Runs a search whose folder holds its job, to its end, and returns its last checkpoint. Throws Failure.
Checkpoint run_search(const Start& start, const Placement& placement, Watcher& watcher);

/// Runs `job` afresh, stored in the folder `search-0` of `folder`. Throws Failure.
Checkpoint search(Job job, const std::string& folder, const Placement& placement = {},
                  const Budget& budget = {});

/// Calls `command` and returns its exit status, unless this process is a worker of another: then it serves
/// searches until told to end. Under `mpirun` or `srun`, only the first rank calls `command`.
int with_workers(int argc, char** argv, int (*command)(int, char**));

}  // namespace trawl
