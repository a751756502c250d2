#pragma once

#include <span>

#include "worker/solver/chain.hpp"

namespace trawl {

/// The formula under which no values of the `hidden` symbols satisfy `condition`. Those that cannot be
/// eliminated are quantified.
Value never(Terms& terms, Value condition, std::vector<Value> hidden);

/// As `Solver::includes`.
Answer includes(Chain& chain, ValueSet outer, ValueSet inner, Effort effort);

}  // namespace trawl
