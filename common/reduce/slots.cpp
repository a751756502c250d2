#include "common/reduce/slots.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "common/model/walk.hpp"

namespace trawl {
namespace {

constexpr MachineId unknown{UINT32_MAX - 1};

/// Joins `machine` to `known`, where `none` means several. Tells whether that changed.
bool join(MachineId& known, MachineId machine) {
  const MachineId joined = known == unknown || known == machine ? machine : none<MachineId>;
  return std::exchange(known, joined) != joined;
}

}  // namespace

ExprId written_index(const Stmt& stmt) {
  const std::size_t at = stmt.kind == StmtKind::assign ? 1 : 0;
  return at < stmt.exprs.size() ? stmt.exprs[at] : none<ExprId>;
}

Slots::Slots(const Model& model)
    : model_(&model), bounds_(model), firsts_{0}, machines_(model.variables.size(), none<MachineId>) {
  for (const VarId id : model.variables.ids()) {
    const std::uint32_t cells = model.variables[id].cells();
    variables_.insert(variables_.end(), cells <= largest_split_array ? cells : 1, id);
    firsts_.push_back(variables_.size());
  }
  for (const MachineId id : model.machines.ids()) machines_[index_of(model.machines[id].control)] = id;
}

Span Slots::span(VarId variable, Range index) const {
  const Slot first = firsts_[index_of(variable)];
  const std::int64_t cells = model_->variables[variable].cells();
  if (cells > largest_split_array) return {first, first + 1, false};
  const std::int64_t low = std::max<std::int64_t>(index.low, 0);
  const std::int64_t high = std::min(index.high, cells - 1);
  if (high < low) return {};
  return {static_cast<Slot>(first + low), static_cast<Slot>(first + high + 1), low == high};
}

Span Slots::indexed(VarId variable, ExprId index) {
  return span(variable, index == none<ExprId> ? Range{} : bounds_.range(index));
}

std::vector<ExprId> Slots::parts(const std::vector<ExprId>& roots) {
  seen_.resize(model_->exprs.size());
  std::vector<ExprId> found;
  const auto visit = [&](ExprId id) {
    if (id == none<ExprId> || seen_[index_of(id)]) return;
    seen_[index_of(id)] = true;
    found.push_back(id);
  };
  std::ranges::for_each(roots, visit);
  for (std::size_t next = 0; next < found.size();) {
    std::ranges::for_each(model_->exprs[found[next++]].operands, visit);
  }
  for (const ExprId id : found) seen_[index_of(id)] = false;
  return found;
}

std::vector<Span> Slots::reads(const std::vector<ExprId>& roots) {
  std::vector<Span> spans;
  for (const ExprId id : parts(roots)) {
    if (model_->exprs[id].op == Op::load) spans.push_back(loaded(model_->exprs[id]));
  }
  return spans;
}

std::vector<Span> Slots::reads(const Stmt& stmt) {
  return stmt.kind == StmtKind::observe ? std::vector<Span>{} : reads(stmt.exprs);
}

std::vector<Span> Slots::writes(const Stmt& stmt) {
  if (stmt.kind == StmtKind::assign || stmt.kind == StmtKind::fresh) {
    return {indexed(VarId{stmt.id}, written_index(stmt))};
  }
  std::vector<Span> spans;
  if (stmt.kind != StmtKind::accept) return spans;
  spans.reserve(stmt.keys.size());
  for (const std::int64_t key : stmt.keys) spans.push_back(span(VarId(key)));
  return spans;
}

bool Slots::may_fault(const Stmt& stmt) {
  if (stmt.kind == StmtKind::observe) return false;
  const bool stores = stmt.kind == StmtKind::assign || stmt.kind == StmtKind::fresh;
  return stmt.kind == StmtKind::fault || (stores && !bounds_.within(VarId{stmt.id}, written_index(stmt))) ||
         std::ranges::any_of(stmt.exprs, [&](ExprId id) { return bounds_.may_fault(id); });
}

MachineId Slots::moved_by(const Stmt& stmt) const {
  return stmt.kind == StmtKind::assign ? machines_[stmt.id] : none<MachineId>;
}

MachineId Slots::switched_on(const Stmt& stmt) const {
  if (stmt.kind == StmtKind::run) return MachineId{stmt.id};
  if (stmt.kind != StmtKind::select) return none<MachineId>;
  const Expr& value = model_->exprs[stmt.exprs[0]];
  return value.op == Op::load ? machine_of(value.variable) : none<MachineId>;
}

/// For each statement of the step, the machine of the innermost `run` or `select` on a location around it.
std::vector<MachineId> Slots::enclosing_machines() const {
  std::vector<MachineId> enclosing(model_->stmts.size(), unknown);
  std::vector<StmtId> open;
  const auto reach = [&](StmtId id, MachineId machine) {
    if (id != none<StmtId> && join(enclosing[index_of(id)], machine)) open.push_back(id);
  };
  for (reach(model_->step, none<MachineId>); !open.empty();) {
    const StmtId id = open.back();
    open.pop_back();
    const MachineId chosen = switched_on(model_->stmts[id]);
    const MachineId inner = chosen == none<MachineId> ? enclosing[index_of(id)] : chosen;
    for_each_part(*model_, model_->stmts[id], [&](StmtId part) { reach(part, inner); });
  }
  return enclosing;
}

std::vector<MachineId> Slots::homes(By by) {
  const std::vector<MachineId> enclosing = enclosing_machines();
  std::vector<MachineId> homes(size(), unknown);
  for (const StmtId id : model_->stmts.ids()) {
    if (enclosing[index_of(id)] == unknown) continue;
    std::vector<Span> spans = writes(model_->stmts[id]);
    if (by == By::accesses) std::ranges::copy(reads(model_->stmts[id]), std::back_inserter(spans));
    for (const Span span : spans) {
      for (const Slot slot : span) join(homes[slot], enclosing[index_of(id)]);
    }
  }
  for (Slot slot = 0; slot < size(); ++slot) {
    if (homes[slot] == unknown || homes[slot] == none<MachineId>) {
      homes[slot] = model_->variables[variable(slot)].owner;
    }
  }
  return homes;
}

}  // namespace trawl
