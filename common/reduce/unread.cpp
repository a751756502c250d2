#include "common/reduce/unread.hpp"

#include <algorithm>

#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"
#include "common/reduce/liveness.hpp"

namespace trawl {
namespace {

bool stores(const Stmt& stmt) { return stmt.kind == StmtKind::assign || stmt.kind == StmtKind::fresh; }

std::vector<bool> relevant_slots(Builder& builder, Slots& slots, const std::vector<ExprId>& observed) {
  const Model& model = builder.model();
  std::vector<bool> relevant(slots.size());
  std::vector<Slot> open;
  const auto need = [&](const std::vector<Span>& spans) {
    for (const Span span : spans) {
      for (const Slot slot : span) {
        if (!relevant[slot]) open.push_back(slot);
        relevant[slot] = true;
      }
    }
  };
  need(slots.reads(observed));
  need(clashing_slots(model, slots));
  for (const Machine& machine : model.machines) need({slots.span(machine.control)});

  std::vector<std::vector<StmtId>> writers(slots.size());
  for (const StmtId id : reachable_statements(model, {model.init, model.step})) {
    const Stmt& stmt = model.stmts[id];
    if (!stores(stmt)) {
      need(slots.reads(stmt));
      need(slots.writes(stmt));
      continue;
    }
    const Span target = slots.writes(stmt).front();
    for (const Slot slot : target) writers[slot].push_back(id);
    if (slots.may_fault(stmt)) need(slots.reads({written_index(stmt)}));
    if (stmt.kind == StmtKind::assign && builder.bounds().may_fault(stmt.exprs[0]))
      need(slots.reads({stmt.exprs[0]}));
  }
  std::vector<bool> followed(model.stmts.size());
  while (!open.empty()) {
    const Slot slot = open.back();
    open.pop_back();
    for (const StmtId id : writers[slot]) {
      if (!followed[index_of(id)]) need(slots.reads(model.stmts[id]));
      followed[index_of(id)] = true;
    }
  }
  return relevant;
}

/// A store of zero that faults wherever `stmt` does.
StmtId faults_of(Builder& builder, const Stmt& stmt) {
  Stmt result = builder.model().stmts[clear(builder, VarId{stmt.id}, 0)];
  if (result.exprs.size() > 1) result.exprs[1] = written_index(stmt);
  result.site = stmt.site;
  if (stmt.kind == StmtKind::assign) {
    const ExprId evaluated = builder.binary(Op::equal, stmt.exprs[0], stmt.exprs[0]);
    result.exprs[0] = builder.conditional(evaluated, result.exprs[0], result.exprs[0]);
  }
  return builder.add(std::move(result));
}

}  // namespace

void drop_unread_variables(Model& model, const std::vector<ExprId>& observed) {
  Builder builder(model);
  Slots slots(model);
  const std::vector<bool> relevant = relevant_slots(builder, slots, observed);
  const auto matters = [&](Span span) {
    return std::find(relevant.begin() + span.first, relevant.begin() + span.last, true) !=
           relevant.begin() + span.last;
  };
  rewrite(builder, {.statement = [&](StmtId, const Stmt& stmt) {
            if (!stores(stmt) || matters(slots.writes(stmt).front())) return none<StmtId>;
            return slots.may_fault(stmt) ? faults_of(builder, stmt) : builder.skip();
          }});
  for (const VarId id : model.variables.ids()) {
    Variable& variable = model.variables[id];
    if (matters(slots.span(id))) continue;
    if (variable.sort <= Sort::integer) variable.range = {0, 0};
    if (variable.role == Role::clock) variable.role = Role::internal;
  }
}

}  // namespace trawl
