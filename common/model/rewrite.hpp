#pragma once

#include <functional>
#include <vector>

#include "common/model/builder.hpp"
#include "common/model/graph.hpp"

namespace trawl {

/// The expressions that a model holds outside its statements. Some may be `none`.
std::vector<ExprId*> expression_roots(Model& model);

/// The statements that a model holds outside other statements. Some may be `none`.
std::vector<StmtId*> statement_roots(Model& model);

/// For each statement that the model uses, those that it may run directly.
Graph statement_graph(Model& model);

/// Gives one cell the value that it starts with.
StmtId clear(Builder& builder, VarId variable, std::uint32_t cell);

/// What to put in place of an expression or statement whose parts have been replaced already, and
/// whose id is the one from before that. A rule that
/// is absent or gives `none` has no opinion.
struct Rewrite {
  std::function<ExprId(ExprId, const Expr&)> expression;
  std::function<StmtId(StmtId, const Stmt&)> statement;
  /// Also builds unchanged parts again, so that narrower ranges can simplify them.
  bool refold = false;
};

/// Applies `rules` from the leaves up to all that the model uses. The old rows stay in their tables.
void rewrite(Builder& builder, const Rewrite& rules);

}  // namespace trawl
