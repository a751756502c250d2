#pragma once

#include "common/model/model.hpp"

namespace trawl {

/// Narrows the ranges of variables to what can be assigned, and puts constants for reads that always give one
/// value. Every state and step stays as it is. Builders made before it are stale afterwards.
void narrow_ranges(Model& model);

}  // namespace trawl
