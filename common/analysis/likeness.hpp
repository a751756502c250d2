#pragma once

#include <optional>

#include "common/model/model.hpp"

namespace trawl {

// Two imports of one text differ if they were asked different questions. These functions relate them.

/// The variables that `expression` loads, but for those that it binds.
std::vector<VarId> state_read_by(const Model& model, ExprId expression);

/// The variable of `to` that is `variable` of `from`, or `none`.
VarId counterpart(const Model& from, VarId variable, const Model& to);

/// Makes `expression` of `from` in `to`, which must have a counterpart of all the state that it reads.
ExprId transplant(const Model& from, ExprId expression, Model& to);

/// Equal for models that have the same states and steps, whatever the numbers of their rows.
std::uint64_t behaviour_hash(const Model& model);

}  // namespace trawl
