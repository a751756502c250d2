#pragma once

#include <vector>

#include "coordinator/import/import.hpp"
#include "coordinator/import/statechart/chart.hpp"

namespace trawl::statechart {

/// Where a chart is in the pivot.
struct Whereabouts {
  /// By edge.
  std::vector<TransitionId> transitions;
  /// By vertex: a machine and a location; the machine may be `none`.
  std::vector<std::pair<MachineId, std::uint32_t>> places;
};

/// Fills `model`. `system` takes the options that change it. Throws InputError.
std::vector<Whereabouts> lower(System& system, const ImportOptions& options, Model& model);

}  // namespace trawl::statechart
