#pragma once

#include "coordinator/run/launch.hpp"

namespace trawl {

/// Runs a search on workers that it starts through mpirun. When one of them dies or hangs, it starts them all
/// again from the latest checkpoint, a bounded number of times.
Checkpoint supervise_workers(const Start& start, const Placement& placement, Watcher& watcher);

}  // namespace trawl
