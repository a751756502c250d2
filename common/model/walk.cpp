#include "common/model/walk.hpp"

#include <span>

namespace trawl {
namespace {

constexpr std::size_t lead = 8;

template <class Id, class LookAhead, class Expand>
std::vector<Id> closure(std::uint32_t count, const std::vector<Id>& roots, LookAhead look_ahead,
                        Expand expand) {
  std::vector<bool> seen(count);
  std::vector<Id> found;
  const auto visit = [&](Id id) {
    if (id == none<Id> || seen[index_of(id)]) return;
    seen[index_of(id)] = true;
    found.push_back(id);
  };
  for (const Id root : roots) visit(root);
  for (std::size_t next = 0; next < found.size(); ++next) {
    look_ahead(std::span<const Id>(found).subspan(next));
    expand(found[next], visit);
  }
  return found;
}

}  // namespace

std::vector<StmtId> reachable_statements(const Model& model, const std::vector<StmtId>& roots) {
  // In a large model the time goes to cache misses: first for a statement, then for its list of children.
  const auto prefetch = [&](std::span<const StmtId> coming) {
    if (coming.size() <= 2 * lead) return;
    __builtin_prefetch(&model.stmts[coming[2 * lead]]);
    __builtin_prefetch(&model.stmts[coming[2 * lead]].children);
    __builtin_prefetch(model.stmts[coming[lead]].children.data());
  };
  return closure(model.stmts.size(), roots, prefetch,
                 [&](StmtId id, const auto& visit) { for_each_part(model, model.stmts[id], visit); });
}

std::vector<ExprId> reachable_expressions(const Model& model, const std::vector<ExprId>& roots) {
  const auto prefetch = [&](std::span<const ExprId> coming) {
    if (coming.size() > lead) __builtin_prefetch(&model.exprs[coming[lead]]);
  };
  return closure(model.exprs.size(), roots, prefetch, [&](ExprId id, const auto& visit) {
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
