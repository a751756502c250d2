#include "common/model/rewrite.hpp"

#include "common/model/walk.hpp"

namespace trawl {
namespace {

template <class Id>
std::vector<Id> values_of(const std::vector<Id*>& slots) {
  std::vector<Id> values;
  values.reserve(slots.size());
  for (const Id* slot : slots) values.push_back(*slot);
  return values;
}

/// `ids`, which are distinct and below `end`, in linear time.
template <class Id>
std::vector<Id> ascending(std::vector<Id> ids, std::uint32_t end) {
  std::vector<bool> present(end);
  for (const Id id : ids) present[index_of(id)] = true;
  ids.clear();
  for (std::uint32_t index = 0; index < end; ++index) {
    if (present[index]) ids.push_back(Id{index});
  }
  return ids;
}

/// Replaces `id` by its image, and tells whether that differs.
template <class Id>
bool replace(Id& id, const std::vector<Id>& images) {
  if (id == none<Id> || images[index_of(id)] == id) return false;
  id = images[index_of(id)];
  return true;
}

std::vector<ExprId> rewrite_expressions(Builder& builder, const Rewrite& rules,
                                        const std::vector<StmtId>& statements) {
  Model& model = builder.model();
  std::vector<ExprId> roots = values_of(expression_roots(model));
  for (const StmtId id : statements) {
    roots.insert(roots.end(), model.stmts[id].exprs.begin(), model.stmts[id].exprs.end());
  }
  const std::vector<ExprId> used = ascending(reachable_expressions(model, roots), model.exprs.size());
  std::vector<ExprId> images(model.exprs.size(), none<ExprId>);
  for (const ExprId id : used) {
    Expr expr = model.exprs[id];
    bool changed = rules.refold;
    for (ExprId& operand : expr.operands) changed |= replace(operand, images);
    ExprId image = rules.expression ? rules.expression(id, expr) : none<ExprId>;
    if (image == none<ExprId>) image = changed ? builder.rebuild(expr) : id;
    images[index_of(id)] = image;
  }
  return images;
}

}  // namespace

std::vector<ExprId*> expression_roots(Model& model) {
  std::vector<ExprId*> roots{&model.valid_end, &model.accepting, &model.progress};
  for (Predicate& predicate : model.predicates) roots.push_back(&predicate.condition);
  for (Property& property : model.properties) roots.push_back(&property.condition);
  for (Formula& formula : model.formulas) roots.push_back(&formula.atom);
  return roots;
}

std::vector<StmtId*> statement_roots(Model& model) {
  std::vector<StmtId*> roots{&model.init, &model.step, &model.when_stuck};
  for (Routine& routine : model.routines) roots.push_back(&routine.body);
  for (Machine& machine : model.machines) {
    for (Location& location : machine.locations) roots.push_back(&location.moves);
  }
  return roots;
}

Graph statement_graph(Model& model) {
  Graph graph(model.stmts.size());
  for (const StmtId id : reachable_statements(model, values_of(statement_roots(model)))) {
    for_each_part(model, model.stmts[id],
                  [&](StmtId part) { graph[index_of(id)].push_back(index_of(part)); });
  }
  return graph;
}

StmtId clear(Builder& builder, VarId variable, std::uint32_t cell) {
  const Variable& cleared = builder.model().variables[variable];
  const ExprId index = cleared.dimensions.empty() ? none<ExprId> : builder.constant(cell);
  return builder.assign(variable, index, cleared.sort == Sort::text ? builder.text("") : builder.constant(0));
}

void rewrite(Builder& builder, const Rewrite& rules) {
  Model& model = builder.model();
  // Parts have lower ids than their users, so the order of ids needs no recursion.
  const std::vector<StmtId> used =
      ascending(reachable_statements(model, values_of(statement_roots(model))), model.stmts.size());
  const std::vector<ExprId> exprs = rewrite_expressions(builder, rules, used);
  std::vector<StmtId> images(model.stmts.size(), none<StmtId>);
  Stmt stmt;  // Its lists keep their memory from one copy to the next.
  for (const StmtId id : used) {
    stmt = model.stmts[id];
    bool changed = rules.refold;
    for (ExprId& expr : stmt.exprs) changed |= replace(expr, exprs);
    for (StmtId& child : stmt.children) changed |= replace(child, images);
    StmtId image = rules.statement ? rules.statement(id, stmt) : none<StmtId>;
    if (image == none<StmtId>) image = changed ? builder.rebuild(std::move(stmt)) : id;
    images[index_of(id)] = image;
  }
  for (ExprId* root : expression_roots(model)) replace(*root, exprs);
  for (StmtId* root : statement_roots(model)) replace(*root, images);
}

}  // namespace trawl
