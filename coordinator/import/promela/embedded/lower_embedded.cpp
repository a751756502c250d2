#include <algorithm>
#include <utility>

#include "common/model/walk.hpp"
#include "coordinator/import/promela/embedded/guest.hpp"
#include "coordinator/import/promela/lowering.hpp"

namespace trawl::promela {
namespace {

using Kind = Statement::Kind;

bool is_foreign(const Expression& part) { return part.kind == Expression::Kind::foreign; }

bool may_fail(const Model& model, StmtId id) {
  return std::ranges::any_of(reachable_statements(model, {id}), [&](StmtId each) {
    const Stmt& stmt = model.stmts[each];
    return stmt.kind == StmtKind::assume || (stmt.kind == StmtKind::choice && stmt.children.empty());
  });
}

}  // namespace

bool Lowering::has_embedded(const Statement& statement) const {
  const bool can_wait_for_effects = statement.kind == Kind::condition || statement.kind == Kind::assign ||
                                    statement.kind == Kind::assertion || statement.kind == Kind::print;
  return statement.kind == Kind::foreign ||
         (guest_ != nullptr && can_wait_for_effects && program_.reads(statement, is_foreign));
}

Lowering::Move Lowering::embedded_move(Instance& self, StepId step) {
  const Statement& statement = *statement_at(self, step);
  const StmtId fire = is_silent(self, step) ? build_.skip() : build_.fire(self.transitions[step]);
  if (statement.kind == Kind::foreign) {
    const auto [effects, guard] =
        guest_->lower(self.resident, statement.foreign, values(self, statement.arguments));
    return {build_.convert(guard, Sort::boolean), build_.sequence({fire, effects, after(self, step)}),
            guest_->leads_into_section(statement.foreign) || may_fail(model_, effects)};
  }
  self.prelude.emplace();
  const ExprId guard = can_run(self, step);
  const StmtId own = effect(self, statement);
  const StmtId prelude = build_.sequence(*std::exchange(self.prelude, std::nullopt));
  const StmtId rest = build_.sequence({own, after(self, step)});
  if (build_.is_skip(prelude)) return {guard, build_.sequence({fire, rest})};
  return {build_.boolean(true), build_.sequence({fire, prelude, build_.assume(guard), rest}), true};
}

ExprId Lowering::embedded_can_run(Instance& self, const Statement& statement) {
  const auto [effects, guard] =
      guest_->lower(self.resident, statement.foreign, values(self, statement.arguments));
  if (may_fail(model_, effects)) {
    model_.sources.fail(statement.position,
                        "this C may wait, so nothing can ask whether its process is enabled or has priority");
  }
  return build_.convert(guard, Sort::boolean);
}

ExprId Lowering::embedded_value(Instance& self, const Expression& expression) {
  const auto [effects, result] = guest_->lower(self.resident, expression.foreign, {});
  if (build_.is_skip(effects)) return result;
  if (!self.prelude) {
    model_.sources.fail(
        expression.position,
        "here a c_expr cannot call, assign or follow a pointer; assign it to a variable first");
  }
  const ExprId number = build_.convert(result, Sort::integer);
  const VarId kept = model_.variables.add(
      {.name = "c_expr", .range = build_.bounds().range(number).join({0, 0}), .role = Role::scratch});
  self.prelude->push_back(build_.sequence({effects, build_.assign(kept, number)}));
  return build_.load(kept);
}

// The operands of `&&`, `||` or `->`. The C of each runs only where the operand is evaluated.
std::vector<ExprId> Lowering::lazy_values(Instance& self, const Expression& expression) {
  if (!self.prelude) return values(self, expression.operands);
  std::vector<ExprId> parts;
  for (const ExpressionId operand : expression.operands) {
    std::vector<StmtId> earlier = std::exchange(*self.prelude, {});
    const ExprId part = value(self, operand);
    ExprId reached =
        expression.kind == Expression::Kind::any ? build_.negation(build_.any(parts)) : build_.all(parts);
    if (expression.kind == Expression::Kind::conditional && parts.size() == 2)
      reached = build_.negation(parts[0]);
    if (!self.prelude->empty())
      earlier.push_back(build_.branch(reached, build_.sequence(*self.prelude), build_.skip()));
    self.prelude = std::move(earlier);
    parts.push_back(part);
  }
  return parts;
}

}  // namespace trawl::promela
