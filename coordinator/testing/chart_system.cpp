#include "coordinator/testing/chart_system.hpp"

#include <algorithm>

#include "common/model/rewrite.hpp"
#include "common/reduce/ranges.hpp"
#include "coordinator/import/lsc/external_mark.hpp"

namespace trawl::testing {
namespace {

/// The importer asks by such a fault which property is being checked. Here none is.
bool asks_for_property(const Model& model, const Stmt& stmt) {
  if (stmt.kind != StmtKind::fault) return false;
  const SiteKind kind = model.sites[stmt.site].kind;
  return kind == SiteKind::trace || kind == SiteKind::invariant;
}

StmtId free_delay(Builder& build) {
  const VarId delay =
      build.model().variables.add({.name = "delay", .sort = Sort::rational, .role = Role::scratch});
  const ExprId amount = build.load(delay);
  return build.sequence({build.fresh(delay),
                         build.assume(build.binary(Op::less_equal, build.constant(0), amount)),
                         build.add({.kind = StmtKind::elapse, .exprs = {amount}})});
}

/// Whether a time is legal shows only when its super-step ends, so all of that becomes one step.
void join_super_steps(Model& model) {
  Builder build(model);
  const RoutineId rest = build.routine("a super-step");
  const StmtId onward = build.sequence({model.step, build.call(rest)});
  const StmtId body = build.branch(model.progress, build.skip(), onward);
  model.routines[rest].body = body;
  model.step = onward;
}

/// With no property to check, each violation has become a plain failure.
void fold_violations(Model& model) {
  narrow_ranges(model);
  Builder build(model);
  rewrite(build, {.statement = [&](StmtId, const Stmt& stmt) {
            const bool has_no_other = stmt.kind == StmtKind::prefer && build.is_fail(stmt.children[1]);
            return has_no_other ? stmt.children[0] : none<StmtId>;
          }});
}

}  // namespace

std::set<MachineId> as_chart_system(Model& model) {
  VarId time = none<VarId>;
  for (const VarId id : model.variables.ids()) {
    if (model.variables[id].name != "Time") continue;
    time = id;
    model.variables[id].role = Role::clock;
  }
  Builder build(model);
  const StmtId wait = time == none<VarId> ? none<StmtId> : free_delay(build);
  rewrite(build, {.statement = [&](StmtId, const Stmt& stmt) {
            if (stmt.kind == StmtKind::fresh && VarId{stmt.id} == time) return wait;
            return asks_for_property(model, stmt) ? build.skip() : none<StmtId>;
          }});
  if (time != none<VarId>) join_super_steps(model);
  fold_violations(model);
  std::set<MachineId> inside;
  for (const MachineId id : model.machines.ids()) {
    if (model.machines[id].locations[0].name != lsc::external_mark) inside.insert(id);
  }
  return inside;
}

}  // namespace trawl::testing
