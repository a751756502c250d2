#include "worker/eval/no_way_out.hpp"

#include <algorithm>

#include "common/model/walk.hpp"

namespace trawl {

bool has_no_way_out(const Model& model, RoutineId routine) {
  const StmtId body = model.routines[routine].body;
  std::vector<StmtId> statements = reachable_statements(model, {body});
  if (std::ranges::any_of(statements, [&](StmtId id) { return model.stmts[id].kind == StmtKind::stop; }))
    return false;
  std::ranges::sort(statements);

  // The least solution: a statement ends only if that follows without assuming so of a call to itself.
  std::vector<bool> ends(model.stmts.size());
  for (bool grew = true; std::exchange(grew, false);) {
    for (const StmtId id : statements) {
      const Stmt& stmt = model.stmts[id];
      bool all = true;
      bool any = false;
      for_each_part(model, stmt, [&](StmtId part) {
        all = all && ends[index_of(part)];
        any = any || ends[index_of(part)];
      });
      const bool may_fail = std::ranges::any_of(
          stmt.children, [&](StmtId child) { return model.stmts[child].kind == StmtKind::assume; });
      if (ends[index_of(id)] || !(all || may_fail || (any && stmt.kind != StmtKind::sequence))) continue;
      ends[index_of(id)] = grew = true;
    }
  }
  return !ends[index_of(body)];
}

}  // namespace trawl
