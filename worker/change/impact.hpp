#pragma once

#include <vector>

#include "common/model/model.hpp"
#include "worker/change/diff_limits.hpp"

namespace trawl {

/// The maximal paths of a breadth-first execution tree. One ends at a state that has no step or was met
/// before.
struct Impact {
  std::uint64_t paths = 0;
  std::uint64_t changed_paths = 0;
  /// No limit ended a path.
  bool complete = true;

  [[nodiscard]] double share() const {
    return paths == 0 ? 0 : static_cast<double>(changed_paths) / static_cast<double>(paths);
  }
};

Impact impact_of(const Model& model, const std::vector<TransitionId>& changed, const DiffLimits& limits);

}  // namespace trawl
