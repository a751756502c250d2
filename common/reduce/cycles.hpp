#pragma once

#include <vector>

#include "common/reduce/independence.hpp"

namespace trawl {

/// The cycle proviso. Drops moves, or strengthens their conditions, until no cycle of states is made of such
/// moves alone: on it, the other machines would be put off for ever.
void prevent_ignoring(Builder& builder, Slots& slots, std::vector<Independent>& moves);

/// Marks moves that may be merged into the step before: their chains are short and branch little.
std::vector<bool> mergeable(const std::vector<Independent>& moves);

}  // namespace trawl
