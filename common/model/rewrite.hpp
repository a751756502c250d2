#pragma once

#include <functional>
#include <vector>

#include "common/model/builder.hpp"

namespace trawl {

/// The expressions that a model holds outside its statements. Some may be `none`.
std::vector<ExprId*> expression_roots(Model& model);

/// The statements that a model holds outside other statements. Some may be `none`.
std::vector<StmtId*> statement_roots(Model& model);

/// What to put in place of an expression or statement whose parts have been replaced already. A rule that
/// is absent or gives `none` has no opinion.
struct Rewrite {
  std::function<ExprId(const Expr&)> expression;
  /// The id is that of the statement before its parts were replaced.
  std::function<StmtId(StmtId, const Stmt&)> statement;
  /// Also builds unchanged parts again, so that narrower ranges can simplify them.
  bool refold = false;
};

/// Applies `rules` from the leaves up to all that the model uses. The old rows stay in their tables.
void rewrite(Builder& builder, const Rewrite& rules);

}  // namespace trawl
