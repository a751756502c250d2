#pragma once

#include <functional>

#include "worker/search/lane.hpp"

namespace trawl {

/// Runs each of this worker's lanes on a thread until the coordinator dismisses it, and `meanwhile` on the
/// calling one. A lane that fails tells the coordinator.
void run_lanes(const Workshop& workshop, const std::function<void()>& meanwhile);

}  // namespace trawl
