#pragma once

#include <vector>

#include "common/model/builder.hpp"
#include "common/reduce/footprint.hpp"

namespace trawl {

/// A location whose moves are invisible and, while `condition` holds, commute with all that the other
/// machines can do before this one moves.
struct Independent {
  Footprint footprint;
  ExprId condition = none<ExprId>;
  /// A guess at how seldom the condition holds, queues apart.
  std::size_t doubt = 0;
};

/// For an interleaved and concrete model. `visible` must keep its value across each such move.
std::vector<Independent> find_independent(Builder& builder, Slots& slots, const std::vector<ExprId>& visible,
                                          const std::vector<bool>& dead_stores);

}  // namespace trawl
