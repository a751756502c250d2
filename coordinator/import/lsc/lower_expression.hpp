#pragma once

#include <functional>

#include "common/model/builder.hpp"
#include "coordinator/import/lsc/charts.hpp"

namespace trawl::lsc {

/// Gives the value of a part that is a `local`, `global`, `index`, `member` or `time`.
using Leaves = std::function<ExprId(const Expression&)>;

/// `expression` is not `anything`.
ExprId lower(Builder& builder, const Expression& expression, const Leaves& leaves);

}  // namespace trawl::lsc
