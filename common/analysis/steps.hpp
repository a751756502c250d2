#pragma once

#include <functional>

#include "common/model/builder.hpp"

namespace trawl {

/// A boolean that traces do not show. `role` is `internal` or `scratch`.
VarId add_mark(Model& model, std::string name, Role role);

/// Sets `mark` wherever a statement that `matches` runs. Marks only rise within a step, so parallel branches
/// never clash over one.
void mark_statements(Builder& builder, VarId mark, const std::function<bool(const Stmt&)>& matches);

/// These two make the step more than an interleaving, which rules out reductions of its order.
void before_each_step(Builder& builder, StmtId prologue);
/// Also after initialisation, and before a `stop`.
void after_each_step(Builder& builder, StmtId epilogue);

}  // namespace trawl
