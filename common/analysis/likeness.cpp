#include "common/analysis/likeness.hpp"

#include <algorithm>

#include "common/model/builder.hpp"
#include "common/model/walk.hpp"

namespace trawl {
namespace {

std::uint64_t mixed(std::uint64_t hash, std::uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15;
  return (hash ^ hash >> 29) + 1;
}

template <class Id>
std::uint64_t hash_at(const std::vector<std::uint64_t>& hashes, Id id) {
  return id == none<Id> ? 0 : hashes[index_of(id)];
}

std::vector<std::uint64_t> expression_hashes(const Model& model) {
  std::vector<std::uint64_t> hashes;
  for (const Expr& expr : model.exprs) {
    std::uint64_t hash = mixed(mixed(1, static_cast<std::uint64_t>(expr.op)), index_of(expr.variable));
    hash = mixed(hash, expr.op == Op::literal ? std::hash<std::string>{}(model.literals[expr.value])
                                              : static_cast<std::uint64_t>(expr.value));
    for (const ExprId operand : expr.operands) hash = mixed(hash, hash_at(hashes, operand));
    hashes.push_back(hash);
  }
  return hashes;
}

std::vector<std::uint64_t> statement_hashes(const Model& model) {
  const std::vector<std::uint64_t> exprs = expression_hashes(model);
  std::vector<std::uint64_t> hashes;
  for (const Stmt& stmt : model.stmts) {
    std::uint64_t hash = mixed(mixed(1, static_cast<std::uint64_t>(stmt.kind)), stmt.id);
    for (const ExprId expr : stmt.exprs) hash = mixed(hash, hash_at(exprs, expr));
    for (const StmtId child : stmt.children) hash = mixed(hash, hash_at(hashes, child));
    for (const std::int64_t key : stmt.keys) hash = mixed(hash, key);
    hashes.push_back(hash);
  }
  return hashes;
}

}  // namespace

std::vector<VarId> state_read_by(const Model& model, ExprId expression) {
  std::vector<VarId> read;
  for (const ExprId id : reachable_expressions(model, {expression})) {
    const Expr& expr = model.exprs[id];
    if (expr.op == Op::load && model.variables[expr.variable].role != Role::scratch)
      read.push_back(expr.variable);
  }
  return read;
}

VarId counterpart(const Model& from, VarId variable, const Model& to) {
  const Variable& sought = from.variables[variable];
  const auto alike = [&](const Variable& other) {
    return other.role != Role::scratch && other.name == sought.name && other.sort == sought.sort &&
           other.dimensions == sought.dimensions && other.owner == sought.owner;
  };
  auto earlier = std::count_if(from.variables.begin(), from.variables.begin() + index_of(variable), alike);
  for (const VarId id : to.variables.ids()) {
    if (alike(to.variables[id]) && earlier-- == 0) return id;
  }
  return none<VarId>;
}

ExprId transplant(const Model& from, ExprId expression, Model& to) {
  Builder builder(to);
  std::vector<ExprId> parts = reachable_expressions(from, {expression});
  std::ranges::sort(parts);
  std::map<ExprId, ExprId> images{{none<ExprId>, none<ExprId>}};
  std::map<VarId, VarId> variables{{none<VarId>, none<VarId>}};
  for (const ExprId id : parts) {
    Expr expr = from.exprs[id];
    if (!variables.contains(expr.variable)) {
      const Variable& variable = from.variables[expr.variable];
      variables[expr.variable] =
          variable.role == Role::scratch ? to.variables.add(variable) : counterpart(from, expr.variable, to);
    }
    expr.variable = variables[expr.variable];
    expr.site = none<SiteId>;
    for (ExprId& operand : expr.operands) operand = images.at(operand);
    if (expr.op != Op::literal) {
      images[id] = builder.rebuild(expr);
    } else if (expr.sort == Sort::text) {
      images[id] = builder.text(from.literals[expr.value]);
    } else {
      images[id] = builder.number(from.literals[expr.value], expr.sort);
    }
  }
  return images.at(expression);
}

std::uint64_t behaviour_hash(const Model& model) {
  const std::vector<std::uint64_t> stmts = statement_hashes(model);
  std::uint64_t hash = mixed(mixed(1, hash_at(stmts, model.init)), hash_at(stmts, model.step));
  for (const Routine& routine : model.routines) hash = mixed(hash, hash_at(stmts, routine.body));
  for (const Machine& machine : model.machines) {
    for (const Location& location : machine.locations) hash = mixed(hash, hash_at(stmts, location.moves));
  }
  for (const Variable& variable : model.variables) {
    if (variable.role != Role::scratch) hash = mixed(mixed(hash, variable.range.low), variable.range.high);
  }
  return hash;
}

}  // namespace trawl
