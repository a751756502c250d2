#pragma once

#include <vector>

#include "common/model/model.hpp"

namespace trawl {

/// Calls `visit` on each statement that `stmt` may run directly: its children, a routine's body, or the
/// moves of a machine's locations.
template <class Visit>
void for_each_part(const Model& model, const Stmt& stmt, Visit&& visit) {
  for (const StmtId child : stmt.children) visit(child);
  if (stmt.kind == StmtKind::call) visit(model.routines[RoutineId{stmt.id}].body);
  if (stmt.kind == StmtKind::run) {
    for (const Location& location : model.machines[MachineId{stmt.id}].locations) visit(location.moves);
  }
}

/// Every statement that running `roots` may reach, each once.
std::vector<StmtId> reachable_statements(const Model& model, const std::vector<StmtId>& roots);

/// `roots` and all their parts, each once.
std::vector<ExprId> reachable_expressions(const Model& model, const std::vector<ExprId>& roots);

/// The expressions that a search evaluates: in `init` and `step` but for events, and in conditions on nodes.
std::vector<ExprId> searched_expressions(const Model& model);

}  // namespace trawl
