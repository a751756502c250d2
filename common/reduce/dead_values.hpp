#pragma once

#include <vector>

#include "common/model/builder.hpp"

namespace trawl {

/// Sets cells to zero once nothing can read their values, so that states which differ only there become one.
/// Returns, by statement, whether it stores a value that nothing reads; the list may be short.
std::vector<bool> clear_dead_values(Builder& builder, const std::vector<ExprId>& observed);

}  // namespace trawl
