#pragma once

#include <span>
#include <vector>

#include "common/model/builder.hpp"

namespace trawl {

/// The first of `options` that has an outcome, nested no deeper than need be.
StmtId first_of(Builder& builder, std::span<const StmtId> options);

/// Partial-order reduction, for an interleaved and concrete model: if some machine's moves are independent of
/// the others and leave `visible` alone, the step is those moves only. With `merge`, a machine that comes to
/// such moves makes them in the same step. `dead_stores` is from `clear_dead_values`.
void reduce_step_order(Builder& builder, const std::vector<ExprId>& visible, std::vector<bool> dead_stores,
                       bool merge);

}  // namespace trawl
