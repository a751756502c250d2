#pragma once

#include "common/model/model.hpp"

namespace trawl {

/// Whether some variable of many values is computed from itself.
bool has_counters(const Model& model);

/// Whether `widen_counters` would change the model.
bool can_widen(const Model& model);

/// Makes counters forget their values at the heads of loops, and keep only how they stand to zero, to each
/// other and to what the model compares them with. Every run of the model is a run of the result, so what
/// holds of all its states held before. A violation may be false, and counts only if it replays on the
/// original.
void widen_counters(Model& model);

}  // namespace trawl
