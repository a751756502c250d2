#include "common/reduce/unread.hpp"

#include <algorithm>
#include <map>

#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"
#include "common/reduce/liveness.hpp"

namespace trawl {
namespace {

bool stores(const Stmt& stmt) { return stmt.kind == StmtKind::assign || stmt.kind == StmtKind::fresh; }

/// One place in the messages of a link: what is offered there matters only if some variable that takes it
/// does.
struct Carrier {
  std::vector<ExprId> offered;
  std::vector<Span> takers;
};
using Carriers = std::map<std::pair<std::uint32_t, std::size_t>, Carrier>;

Carriers carriers_of(const Model& model, Slots& slots) {
  Carriers carriers;
  for (const StmtId id : reachable_statements(model, {model.init, model.step})) {
    const Stmt& stmt = model.stmts[id];
    for (std::size_t i = 0; stmt.kind == StmtKind::offer && i < stmt.exprs.size(); ++i)
      carriers[{stmt.id, i}].offered.push_back(stmt.exprs[i]);
    for (std::size_t i = 0; stmt.kind == StmtKind::accept && i < stmt.keys.size(); ++i)
      carriers[{stmt.id, i}].takers.push_back(slots.span(VarId(stmt.keys[i])));
  }
  return carriers;
}

/// Whether a branch's condition reads only what the value of its assignment does.
bool tests_its_value(const Model& model, const Stmt& branch, const Stmt& assignment) {
  const std::vector<ExprId> parts = reachable_expressions(model, {assignment.exprs[0]});
  return std::ranges::all_of(reachable_expressions(model, {branch.exprs[0]}), [&](ExprId id) {
    return model.exprs[id].op != Op::load || std::ranges::count(parts, id) > 0;
  });
}

/// The assignment of a branch that does nothing else and cannot fault, as in keeping a maximum; else null.
/// The other arm may write the same cell if the branch only tests the value, as in wrapping a sum.
const Stmt* only_assignment(Builder& builder, Slots& slots, const Stmt& stmt) {
  if (stmt.kind != StmtKind::branch) return nullptr;
  const Model& model = builder.model();
  const auto is_plain = [&](const Stmt& arm) {
    return arm.kind == StmtKind::assign && !slots.may_fault(arm);
  };
  const Stmt& inner = model.stmts[stmt.children[0]];
  if (!is_plain(inner) || builder.bounds().may_fault(stmt.exprs[0])) return nullptr;
  if (builder.is_skip(stmt.children[1])) return &inner;
  if (!tests_its_value(model, stmt, inner)) return nullptr;
  const Stmt& rest = model.stmts[stmt.children[1]];
  const Stmt* other = is_plain(rest) ? &rest : only_assignment(builder, slots, rest);
  return other != nullptr && other->id == inner.id && written_index(*other) == written_index(inner) ? &inner
                                                                                                    : nullptr;
}

std::vector<bool> relevant_slots(Builder& builder, Slots& slots, const Carriers& carriers,
                                 const std::vector<ExprId>& observed) {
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

  std::multimap<Slot, const Carrier*> carried;
  for (const auto& [place, carrier] : carriers) {
    for (const Span taker : carrier.takers) carried.emplace(taker.first, &carrier);
    const auto may_fault = [&](ExprId value) { return builder.bounds().may_fault(value); };
    if (!carrier.takers.empty() && std::ranges::none_of(carrier.offered, may_fault)) continue;
    need(carrier.takers);
    need(slots.reads(carrier.offered));
  }

  std::vector<std::vector<StmtId>> writers(slots.size());
  for (const StmtId id : reachable_statements(model, {model.init, model.step})) {
    const Stmt& stmt = model.stmts[id];
    if (stmt.kind == StmtKind::offer || stmt.kind == StmtKind::accept) continue;
    if (const Stmt* guarded = only_assignment(builder, slots, stmt)) {
      const Span target = slots.writes(*guarded).front();
      for (const Slot slot : target) writers[slot].push_back(id);
      continue;
    }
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
    for (auto [entry, end] = carried.equal_range(slot); entry != end; ++entry) {
      need(entry->second->takers);
      need(slots.reads(entry->second->offered));
    }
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
  const Carriers carriers = carriers_of(model, slots);
  const std::vector<bool> relevant = relevant_slots(builder, slots, carriers, observed);
  const auto matters = [&](Span span) {
    return std::find(relevant.begin() + span.first, relevant.begin() + span.last, true) !=
           relevant.begin() + span.last;
  };
  const auto without_unread = [&](Stmt offer) {
    bool changed = false;
    for (std::size_t i = 0; i < offer.exprs.size(); ++i) {
      const auto carrier = carriers.find({offer.id, i});
      if (carrier == carriers.end() || carrier->second.takers.empty() || matters(carrier->second.takers[0]))
        continue;
      const Sort sort = builder.sort(offer.exprs[i]);
      offer.exprs[i] = sort == Sort::text ? builder.text("") : builder.convert(builder.constant(0), sort);
      changed = true;
    }
    return changed ? builder.add(std::move(offer)) : none<StmtId>;
  };
  rewrite(builder, {.statement = [&](StmtId, const Stmt& stmt) {
            if (stmt.kind == StmtKind::offer) return without_unread(stmt);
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
