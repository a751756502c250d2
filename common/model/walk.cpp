#include "common/model/walk.hpp"

namespace trawl {
namespace {

template <class Id, class Expand>
std::vector<Id> closure(std::uint32_t count, const std::vector<Id>& roots, Expand expand) {
  std::vector<bool> seen(count);
  std::vector<Id> found;
  const auto visit = [&](Id id) {
    if (id == none<Id> || seen[index_of(id)]) return;
    seen[index_of(id)] = true;
    found.push_back(id);
  };
  for (const Id root : roots) visit(root);
  for (std::size_t next = 0; next < found.size();) expand(found[next++], visit);
  return found;
}

}  // namespace

std::vector<StmtId> reachable_statements(const Model& model, const std::vector<StmtId>& roots) {
  return closure(model.stmts.size(), roots,
                 [&](StmtId id, const auto& visit) { for_each_part(model, model.stmts[id], visit); });
}

std::vector<ExprId> reachable_expressions(const Model& model, const std::vector<ExprId>& roots) {
  return closure(model.exprs.size(), roots, [&](ExprId id, const auto& visit) {
    for (const ExprId operand : model.exprs[id].operands) visit(operand);
  });
}

std::vector<ExprId> searched_expressions(const Model& model) {
  std::vector<ExprId> roots{model.valid_end};
  for (const Predicate& predicate : model.predicates) roots.push_back(predicate.condition);
  for (const StmtId id : reachable_statements(model, {model.init, model.step})) {
    const Stmt& stmt = model.stmts[id];
    if (stmt.kind != StmtKind::observe) roots.insert(roots.end(), stmt.exprs.begin(), stmt.exprs.end());
  }
  return reachable_expressions(model, roots);
}

}  // namespace trawl
