#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/search/job.hpp"

namespace trawl::testing {

struct Simulation {
  std::uint32_t workers = 1;
  std::uint64_t seed = 0;
  /// Everything stops dead after this many turns of lanes and the coordinator.
  std::uint64_t crash_after = unlimited;
  /// Every seventh worker takes this many times as long for a turn.
  double slowness = 1;
  std::size_t bytes_per_lane = std::size_t{1} << 30;
};

struct SimulationResult {
  /// Empty after a crash.
  std::optional<Checkpoint> end;
  double seconds = 0;
  std::uint64_t turns = 0;
  std::uint64_t coordinator_bytes = 0;
};

/// Runs the real lanes, coordinator and store in one thread, on a seeded network that delays and reorders.
/// A lane's turn takes a simulated 100 microseconds.
SimulationResult simulate(const Start& start, const Simulation& simulation);

}  // namespace trawl::testing
