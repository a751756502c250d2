#pragma once

#include <vector>

#include "common/model/model.hpp"

namespace trawl {

/// The conditions on single states that stand on the left of an implication in `formula`. If one never
/// occurs, the formula may hold for that reason alone. Their expressions are added to `model`. To have a
/// search look for them, add them to `Model::predicates` before `prepare`.
std::vector<Predicate> premises(Model& model, FormulaId formula);

}  // namespace trawl
