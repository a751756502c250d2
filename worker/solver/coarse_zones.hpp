#pragma once

#include <cstdint>
#include <vector>

#include "common/model/model.hpp"
#include "common/node/merge.hpp"

namespace trawl {

/// Lets a search of a timed model that reports deadlocks start with coarse zones, which are far fewer. They
/// hide no deadlock, but one that they show may be false. So the deadlock becomes an `outgrown` site, and
/// once its key is in `outgrown`, the model is left as it is and its zones are fine.
void try_coarse_zones(Model& model, Merge merge, const std::vector<std::uint32_t>& outgrown);

/// Whether `try_coarse_zones` has changed the model.
bool doubts_deadlocks(const Model& model);

}  // namespace trawl
