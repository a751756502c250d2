#include "common/reduce/ranges.hpp"

#include <algorithm>

#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"
#include "common/reduce/range_solver.hpp"

namespace trawl {
namespace {

/// The slots whose values do not come from assignments alone, or whose range has a meaning of its own.
std::vector<bool> pinned_slots(const Model& model, Slots& slots, const std::vector<StmtId>& statements) {
  std::vector<bool> pinned(slots.size());
  const auto pin = [&](Span span) {
    for (const Slot slot : span) pinned[slot] = true;
  };
  for (const VarId id : model.variables.ids()) {
    const Variable& variable = model.variables[id];
    if (variable.role == Role::clock || variable.sort > Sort::integer) pin(slots.span(id));
  }
  for (const StmtId id : statements) {
    if (model.stmts[id].kind == StmtKind::fresh) pin(slots.span(VarId{model.stmts[id].id}));
  }
  for (const Expr& expr : model.exprs) {
    if (expr.op == Op::exists || expr.op == Op::forall) pin(slots.span(expr.variable));
    if (expr.op == Op::surely) std::ranges::for_each(slots.reads({expr.operands[0]}), pin);
  }
  return pinned;
}

/// Narrows the variables, and returns all that each `load` can give.
std::vector<Range> analyse(Model& model) {
  Slots slots(model);
  Builder builder(model);
  std::vector<StmtId> roots{model.step};
  for (const MachineId id : model.machines.ids()) {
    if (model.machines[id].observer) roots.push_back(builder.run(id));
  }
  std::vector<StmtId> statements = roots;
  statements.push_back(model.init);
  statements = reachable_statements(model, statements);
  const std::vector<bool> pinned = pinned_slots(model, slots, statements);
  // A merge may join a location from one child with a value from another.
  const bool merging = std::ranges::any_of(statements, [&](StmtId id) { return merges(model.stmts[id]); });

  RangeSolver start(model, slots, pinned, {});
  start.start_from_zero();
  start.solve({model.init});
  RangeSolver steps(model, slots, pinned,
                    merging ? std::vector<MachineId>{} : slots.homes(Slots::By::writes));
  steps.start_after(start);
  steps.solve(roots);
  for (const ExprId* root : expression_roots(model)) {
    if (*root != none<ExprId>) steps.value(*root, {});
  }

  for (const VarId id : model.variables.ids()) {
    Variable& variable = model.variables[id];
    if (variable.role == Role::control || variable.cells() == 0 || pinned[slots.span(id).first]) continue;
    variable.range = start.assigned()[index_of(id)].join(steps.assigned()[index_of(id)]).join({0, 0});
  }
  std::vector<Range> loaded = steps.loaded();
  for (std::size_t i = 0; i < loaded.size(); ++i) loaded[i] = loaded[i].join(start.loaded()[i]);
  return loaded;
}

}  // namespace

void narrow_ranges(Model& model) {
  std::vector<Range> loaded;
  try {
    loaded = analyse(model);
  } catch (const Intervals::Exhausted&) {
    return;
  }
  // A value that only the path condition fixes must not become a constant under `surely`.
  const bool may_fold = std::ranges::count(model.exprs, Op::surely, &Expr::op) == 0;
  Builder builder(model);
  const auto fold = [&](ExprId id, const Expr& expr) {
    const Range range = loaded[index_of(id)];
    if (!may_fold || range.low != range.high || !range.bounded()) return none<ExprId>;
    if (model.variables[expr.variable].role == Role::control) return none<ExprId>;
    if (builder.bounds().may_fault(builder.rebuild(expr))) return none<ExprId>;
    return builder.convert(builder.constant(range.low), expr.sort);
  };
  rewrite(builder, {.expression = fold, .refold = true});
}

}  // namespace trawl
