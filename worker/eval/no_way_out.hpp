#pragma once

#include "common/model/model.hpp"

namespace trawl {

/// Whether every way through `routine` leads into a loop that has no exit, whatever the values.
bool has_no_way_out(const Model& model, RoutineId routine);

}  // namespace trawl
