#include "common/analysis/synchronisation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/analysis/steps.hpp"
#include "common/model/cell_name.hpp"
#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"

namespace trawl {
namespace {

/// What `stmt` adds to the length of a queue, or 0. Events cannot tell this: a message may be overwritten, or
/// vanish with its queue. A length is a variable of a queue that is counted up or down.
std::int64_t length_change(const Model& model, const Stmt& stmt) {
  if (stmt.kind != StmtKind::assign || model.variables[VarId{stmt.id}].role != Role::queue) return 0;
  const Expr& value = model.exprs[stmt.exprs[0]];
  if (value.op != Op::add) return 0;
  const Expr& before = model.exprs[value.operands[0]];
  const Expr& amount = model.exprs[value.operands[1]];
  const bool counts = before.op == Op::load && before.variable == VarId{stmt.id} && amount.op == Op::constant;
  return counts ? amount.value : 0;
}

/// One queue, or an array of them.
struct Queue {
  /// Messages that differ may leave in another order than they came.
  bool reorders = false;
  /// For each cell of the length: the last step took a message.
  VarId taken = none<VarId>;
};
using Queues = std::map<VarId, Queue>;

/// The statements that run outside `append` and `take`, which promise to be first in, first out.
std::vector<StmtId> unpromised_statements(const Model& model) {
  std::vector<StmtId> found;
  std::vector<bool> seen(model.stmts.size());
  const auto visit = [&](StmtId id) {
    if (id == none<StmtId> || seen[index_of(id)]) return;
    seen[index_of(id)] = true;
    const StmtKind kind = model.stmts[id].kind;
    if (kind != StmtKind::append && kind != StmtKind::take) found.push_back(id);
  };
  visit(model.step);
  for (std::size_t next = 0; next < found.size();) for_each_part(model, model.stmts[found[next++]], visit);
  return found;
}

/// A queue keeps its order if nothing looks past its head. Its messages lie in the variables after its
/// length.
void find_reordering(const Model& model, Queues& queues) {
  std::vector<ExprId> looks;
  for (const StmtId id : unpromised_statements(model)) {
    const Stmt& stmt = model.stmts[id];
    if (stmt.kind == StmtKind::assign && model.variables[VarId{stmt.id}].role == Role::queue) continue;
    looks.insert(looks.end(), stmt.exprs.begin(), stmt.exprs.end());
  }
  for (const ExprId id : reachable_expressions(model, looks)) {
    const Expr& expr = model.exprs[id];
    if (expr.op != Op::load || model.variables[expr.variable].role != Role::queue) continue;
    const auto next = queues.upper_bound(expr.variable);
    if (next == queues.begin() || queues.contains(expr.variable) || expr.operands[0] == none<ExprId>)
      continue;
    auto& [length, queue] = *std::prev(next);
    const Expr& index = model.exprs[expr.operands[0]];
    const bool at_head = index.op == Op::constant && index.value == 0;
    queue.reorders |= !at_head && model.variables[length].range.high > 1;
  }
}

Queues find_queues(const Model& model) {
  Queues queues;
  for (const StmtId id : reachable_statements(model, {model.init, model.step})) {
    if (length_change(model, model.stmts[id]) != 0) queues.try_emplace(VarId{model.stmts[id].id});
  }
  find_reordering(model, queues);
  return queues;
}

void mark_takes(Builder& builder, Queues& queues) {
  Model& model = builder.model();
  std::vector<StmtId> forget;
  for (auto& [length, queue] : queues) {
    queue.taken = add_mark(model, "took from " + model.variables[length].name, Role::internal);
    model.variables[queue.taken].dimensions = model.variables[length].dimensions;
    for (std::uint32_t cell = 0; cell < model.variables[length].cells(); ++cell) {
      forget.push_back(clear(builder, queue.taken, cell));
    }
  }
  const ExprId yes = builder.boolean(true);
  rewrite(builder, {.statement = [&](StmtId id, const Stmt& stmt) {
            if (length_change(model, stmt) >= 0 || !queues.contains(VarId{stmt.id})) return none<StmtId>;
            Stmt note = stmt;
            note.id = index_of(queues.at(VarId{stmt.id}).taken);
            note.exprs[0] = yes;
            return builder.sequence({builder.add(std::move(note)), id});
          }});
  if (!queues.empty()) before_each_step(builder, builder.sequence(forget));
}

/// From the name of its length, "len(links[])" or "orders.size". Traces tell predicates apart by their texts,
/// so no two queues get the same name.
std::string queue_name(const Model& model, VarId id, std::uint32_t cell, std::multiset<std::string>& used) {
  const Variable& length = model.variables[id];
  std::string name = length.name;
  if (name.starts_with("len(")) name = name.substr(4, name.size() - 5);
  if (name.ends_with(".size")) name.resize(name.size() - 5);
  name = cell_name({.name = name, .dimensions = length.dimensions}, cell);
  used.insert(name);
  return used.count(name) == 1 ? name : fmt::format("{} (number {})", name, used.count(name));
}

}  // namespace

std::vector<QueueObligation> add_queue_obligations(Model& model) {
  Builder builder(model);
  Queues queues = find_queues(model);
  mark_takes(builder, queues);
  std::vector<QueueObligation> obligations;
  std::multiset<std::string> names;
  for (const auto& [length, queue] : queues) {
    for (std::uint32_t cell = 0; cell < model.variables[length].cells(); ++cell) {
      const std::string name = queue_name(model, length, cell, names);
      const ExprId index = model.variables[length].dimensions.empty() ? none<ExprId> : builder.constant(cell);
      const ExprId empty = builder.binary(Op::equal, builder.load(length, index), builder.constant(0));
      const PredicateId waits = model.predicates.add(
          {fmt::format("a message in {} that can never be received", name), builder.negation(empty)});
      obligations.push_back(
          {{waits, model.predicates.add({"took from " + name, builder.load(queue.taken, index)})}});
      if (!queue.reorders) continue;
      obligations.push_back(
          {{waits, model.predicates.add({name + " is empty", empty})},
           fmt::format("{} is not first in, first out, and cannot always run empty", name)});
    }
  }
  return obligations;
}

}  // namespace trawl
