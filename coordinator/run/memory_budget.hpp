#pragma once

#include <cstdint>

namespace trawl {

/// The bytes that each of a worker's `lanes` may fill with nodes, for the worker to stay within `memory`.
/// With `memory` zero, the worker gets its share of most of what its machine or control group has.
std::size_t lane_memory(std::uint64_t memory, std::uint32_t lanes, std::uint32_t workers_here, bool symbolic);

}  // namespace trawl
