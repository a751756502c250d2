#pragma once

#include <optional>
#include <span>

#include "common/term/terms.hpp"
#include "worker/solver/solver.hpp"

namespace trawl {

/// Decides formulas by simplex. Conditionals, and division and masks by constants, are encoded exactly.
/// Any other part is taken for a free unknown, so that the answer is then `no` or `unknown`.
Answer decide_linear(Terms& terms, std::span<const Value> formulas);

/// A solution, if simplex finds one.
std::optional<Valuation> solve_linear(Terms& terms, std::span<const Value> formulas);

}  // namespace trawl
