#pragma once

#include "common/change/comparison.hpp"
#include "coordinator/import/import.hpp"
#include "worker/change/distinction.hpp"
#include "worker/change/impact.hpp"

namespace trawl {

/// All that `trawl diff` tells of two versions of a model.
struct ModelDiff {
  Model old_model;
  Model new_model;
  Comparison comparison;
  /// Of the version in which it is greater. These two are left empty if nothing has changed.
  Impact impact;
  DistinctionSearch distinction;
};

/// The searches take about `seconds` at most. Throws InputError.
ModelDiff diff_models(ImportOptions old_version, ImportOptions new_version, DiffLimits limits,
                      double seconds);

}  // namespace trawl
