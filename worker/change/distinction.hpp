#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/model/model.hpp"
#include "worker/change/diff_limits.hpp"

namespace trawl {

/// A run of one version whose last step the other cannot match, however it chooses.
struct Distinction {
  struct Step {
    std::vector<TransitionId> fired;
    /// Such as "set(1)".
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    /// Such as "x = 2", "Lamp is in on" and the checks that it breaks.
    std::vector<std::string> effects;
  };
  bool in_new = false;
  /// The first is initialisation.
  std::vector<Step> steps;
};

struct DistinctionSearch {
  std::optional<Distinction> found;
  /// If none was found: no limit is the reason.
  bool complete = true;
};

/// Seeks a shortest run that tells two versions apart: by inputs, outputs and failed checks, and by the drawn
/// states and the variables that both have. Steps that change none of these need no match.
DistinctionSearch distinguish(const Model& old_model, const Model& new_model, const DiffLimits& limits);

}  // namespace trawl
