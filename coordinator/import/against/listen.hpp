#pragma once

#include <functional>

#include "common/model/builder.hpp"

namespace trawl::against {

/// What to run for the `observe` statement `id`, given expressions for its values. It must never fail.
using Listener = std::function<StmtId(StmtId id, const std::vector<ExprId>& values)>;

/// Makes the model run `listener`'s statement for each of `observes` that it runs, in their causal order.
///
/// That is done on the spot, unless the model has steps with parallel parts. Those would clash over the
/// listener's variables, so there the events of a step are noted, and heard at its end. A statement
/// that runs twice in such a step sets `lost`.
void listen(Builder& builder, const std::vector<StmtId>& observes, const Listener& listener, VarId lost);

}  // namespace trawl::against
