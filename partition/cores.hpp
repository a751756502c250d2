#pragma once

#include <sched.h>

#include <cstdint>
#include <span>

namespace trawl {

/// The cores that this thread may run on.
cpu_set_t allowed_cores();

/// How many threads a worker with the cores `own` should run: each core is divided among the workers of
/// `machine` that may use it, `own` included, and so is the quota of a container. At least one.
std::uint32_t share_of_cores(const cpu_set_t& own, std::span<const cpu_set_t> machine);

}  // namespace trawl
