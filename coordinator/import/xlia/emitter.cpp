#include "coordinator/import/xlia/emitter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/model/walk.hpp"

namespace trawl::xlia {

VarId Emitter::scratch(std::string name, Sort sort, Range range) {
  return model().variables.add({.name = std::move(name),
                                .sort = sort,
                                .range = sort == Sort::boolean ? Range{0, 1} : range,
                                .role = Role::scratch,
                                .position = position_});
}

ExprId Emitter::zero(Sort sort) { return sort == Sort::text ? text("") : convert(constant(0), sort); }

bool Emitter::reads(const std::vector<ExprId>& exprs, VarId first, std::uint32_t count) const {
  return std::ranges::any_of(reachable_expressions(model(), exprs), [&](ExprId id) {
    const Expr& expr = model().exprs[id];
    return expr.op == Op::load && index_of(expr.variable) - index_of(first) < count;
  });
}

bool Emitter::is_closed(ExprId expr) { return !reads({expr}, VarId{0}, model().variables.size()); }

Nesting Emitter::nest(Position position) {
  if (++expansions_ + model().stmts.size() > max_expansions) {
    refuse(position, fmt::format("the model expands to more than {} operations", max_expansions));
  }
  return {depth_, model().sources, position, "routines, pseudo-states and the code in them",
          max_expanded_nesting};
}

void Emitter::warn(Position position, std::string_view cause) {
  if (warned_.insert(position).second) {
    model().warnings.push_back(model().sources.diagnostic(position, "warning", cause));
  }
}

}  // namespace trawl::xlia
