#pragma once

#include <optional>

#include "common/search/job.hpp"
#include "coordinator/run/watcher.hpp"
#include "partition/transport.hpp"

namespace trawl {

/// Runs this worker's lanes until the search ends; every worker calls it with the same `start`. Worker 0
/// also coordinates, on the calling thread, and returns the last checkpoint, which is committed. If any lane
/// fails, worker 0 throws Failure with its message and the others return. Messages may be left undelivered.
std::optional<Checkpoint> take_part(const Start& start, Transport& transport, Watcher& watcher);

}  // namespace trawl
