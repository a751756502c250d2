#pragma once

#include <optional>

#include "worker/solver/linear.hpp"

namespace trawl::linear {

/// Whether the formula has a solution. Empty if a short search did not tell. Throws TooLarge.
std::optional<bool> satisfiable(const Formula& formula);

}  // namespace trawl::linear
