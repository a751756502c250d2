#pragma once

#include <optional>

#include "worker/solver/linear.hpp"

namespace trawl::linear {

/// Whether the formula has a solution. Empty if a short search did not tell. Throws TooLarge.
/// `near`, unless null, gets a point that is a solution but for disjunctions with very narrow cases.
std::optional<bool> satisfiable(const Formula& formula, Point* near = nullptr);

}  // namespace trawl::linear
