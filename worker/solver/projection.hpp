#pragma once

#include <span>
#include <vector>

#include "worker/solver/chain.hpp"

namespace trawl {

/// Removes the formulas that have no link to a cell. They are satisfiable, so they say nothing about the
/// cells.
void drop_unlinked(Terms& terms, std::span<const Value> cells, std::vector<Value>& path);

/// Rewrites cells and path, keeping their set of values, so that equal sets are mostly written alike: each
/// cell is a symbol or follows from earlier cells, no equality is left, and no symbol or formula is needless.
void normalize(Chain& chain, std::span<Value> cells, std::vector<Value>& path);

}  // namespace trawl
