#pragma once

#include <vector>

#include "common/model/model.hpp"

namespace trawl {

/// Drops the writes of cells that affect no condition, no fault and nothing in `observed`. A variable with
/// only such cells gets the range {0, 0}. Builders made before it are stale afterwards.
void drop_unread_variables(Model& model, const std::vector<ExprId>& observed);

}  // namespace trawl
