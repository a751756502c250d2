#include "common/reduce/footprint.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <memory_resource>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "common/model/walk.hpp"

namespace trawl {
namespace {

constexpr std::size_t max_statements = 1500;

bool is_wrapper(const Stmt& stmt) { return stmt.kind == StmtKind::append || stmt.kind == StmtKind::take; }

/// The statements under `root`, without those under a leaf. It gives up soon after `limit`.
std::vector<StmtId> statements_under(const Model& model, StmtId root, std::size_t limit,
                                     const std::function<bool(StmtId)>& is_leaf = {}) {
  std::vector<StmtId> found{root};
  std::pmr::monotonic_buffer_resource memory;
  std::pmr::unordered_set<StmtId> seen(&memory);
  seen.insert(root);
  for (std::size_t next = 0; next < found.size() && found.size() <= limit; ++next) {
    if (is_leaf && is_leaf(found[next])) continue;
    for_each_part(model, model.stmts[found[next]], [&](StmtId part) {
      if (seen.insert(part).second) found.push_back(part);
    });
  }
  return found;
}

bool overlap(const std::vector<Span>& first, const std::vector<Span>& second) {
  return std::ranges::any_of(
      first, [&](Span a) { return std::ranges::any_of(second, [&](Span b) { return a.overlaps(b); }); });
}

std::vector<Span> queue_cells(const Model& model, Slots& slots, const std::vector<StmtId>& statements) {
  std::vector<Span> cells;
  for (const StmtId id : statements) {
    for (const std::vector<Span>& spans : {slots.reads(model.stmts[id]), slots.writes(model.stmts[id])}) {
      for (const Span span : spans) {
        if (span.first != span.last && slots.role(span.first) == Role::queue) cells.push_back(span);
      }
    }
  }
  const auto bounds = [](Span span) { return std::pair(span.first, span.last); };
  std::ranges::sort(cells, {}, bounds);
  cells.erase(std::ranges::unique(cells, {}, bounds).begin(), cells.end());
  return cells;
}

using Wrappers = std::map<StmtId, QueueUse>;

/// Follows the moves in the order of execution, to find the wrappers before which nothing they read is
/// written.
class OpeningWrappers {
 public:
  OpeningWrappers(Builder& builder, Slots& slots)
      : builder_(&builder), model_(&builder.model()), slots_(&slots) {}

  Wrappers of(StmtId root) {
    std::vector<Span> written;
    walk(root, builder_->boolean(true), written);
    if (steps_ > max_statements) return {};
    for (const StmtId id : spoiled_) found_.erase(id);
    return std::move(found_);
  }

 private:
  void meet(StmtId id, ExprId guard, std::vector<Span>& written) {
    const Stmt& stmt = model_->stmts[id];
    const std::vector<StmtId> inside = statements_under(*model_, id, max_statements);
    const QueueUse use{stmt.kind, stmt.exprs[0], stmt.exprs[1], guard, queue_cells(*model_, *slots_, inside)};
    if (overlap(written, slots_->reads(stmt)) || overlap(written, use.cells)) spoiled_.push_back(id);
    ExprId& known = found_.try_emplace(id, use).first->second.guard;
    known = builder_->any({known, guard});
    for (const StmtId part : inside) {
      for (const Span span : slots_->writes(model_->stmts[part])) written.push_back(span);
    }
  }

  void walk(StmtId id, ExprId guard, std::vector<Span>& written) {
    if (++steps_ > max_statements) return;
    const Stmt& stmt = model_->stmts[id];
    if (is_wrapper(stmt)) return meet(id, guard, written);
    for (const Span span : slots_->writes(stmt)) written.push_back(span);
    if (stmt.kind == StmtKind::sequence || stmt.children.size() <= 1) {
      return for_each_part(*model_, stmt, [&](StmtId part) { walk(part, guard, written); });
    }
    const std::vector<Span> before = written;
    const bool guards = stmt.kind == StmtKind::branch && !overlap(before, slots_->reads(stmt));
    for (std::size_t i = 0; i < stmt.children.size(); ++i) {
      std::vector<Span> inside = before;
      walk(stmt.children[i], guards && i == 0 ? builder_->all({guard, stmt.exprs[0]}) : guard, inside);
      if (stmt.kind == StmtKind::probe && i == 0) continue;
      written.insert(written.end(), inside.begin() + std::ssize(before), inside.end());
    }
  }

  Builder* builder_;
  const Model* model_;
  Slots* slots_;
  Wrappers found_;
  std::vector<StmtId> spoiled_;
  std::size_t steps_ = 0;
};

/// What all the paths through a statement have in common.
class Paths {
 public:
  struct Summary {
    /// Every outcome has passed a marked statement.
    bool marked = false;
    bool may_stop = false;
    bool may_loop = false;
    std::uint32_t outcomes = 1;
  };

  Paths(const Model& model, std::function<bool(StmtId)> is_marked)
      : model_(&model), is_marked_(std::move(is_marked)) {}

  Summary of(StmtId id) {
    const auto [entry, added] = known_.try_emplace(id, Summary{false, true, true, 1});
    if (!added) return entry->second;
    Summary result = combined(model_->stmts[id]);
    result.marked |= is_marked_(id);
    return known_[id] = result;
  }

 private:
  Summary combined(const Stmt& stmt) {
    if (stmt.kind == StmtKind::stop) return {.may_stop = true};
    if (stmt.kind == StmtKind::fault) return {.marked = true};
    if (is_wrapper(stmt)) return {};
    const bool in_turn =
        stmt.kind != StmtKind::choice && (stmt.kind == StmtKind::sequence || stmt.children.size() <= 1);
    Summary result{.marked = !in_turn, .outcomes = in_turn};
    bool attempt = stmt.kind == StmtKind::probe;
    for_each_part(*model_, stmt, [&](StmtId id) {
      const Summary part = of(id);
      result.may_loop |= part.may_loop;
      if (std::exchange(attempt, false)) return;
      result.marked =
          in_turn ? result.marked || (part.marked && !result.may_stop) : result.marked && part.marked;
      result.may_stop |= part.may_stop;
      const std::uint32_t apart = stmt.kind == StmtKind::choice ? result.outcomes + part.outcomes
                                                                : std::max(result.outcomes, part.outcomes);
      result.outcomes = std::min(in_turn ? result.outcomes * part.outcomes : apart, Footprint::max_outcomes);
    });
    return result;
  }

  const Model* model_;
  std::function<bool(StmtId)> is_marked_;
  std::unordered_map<StmtId, Summary> known_;
};

void note_accesses(const Model& model, Slots& slots, const std::vector<bool>& dead_stores, StmtId id,
                   bool in_queue, Footprint& result) {
  const Stmt& stmt = model.stmts[id];
  const auto counts = [&](Span span) {
    if (span.first == span.last || span.first == slots.control(result.machine)) return false;
    return slots.role(span.first) != Role::scratch && !(in_queue && slots.role(span.first) == Role::queue);
  };
  for (const Span span : slots.reads(stmt)) {
    if (counts(span)) result.reads.push_back(span);
    if (span.first != span.last && slots.role(span.first) == Role::scratch)
      result.scratch_reads.push_back(span);
  }
  for (const Span span : slots.writes(stmt)) {
    if (!counts(span) || dead_stores[index_of(id)]) continue;
    result.writes.push_back(span);
    result.stores.push_back(id);
  }
}

void note_paths(const Model& model, Slots& slots, StmtId moves, const Wrappers& opening, Footprint& result) {
  const Paths::Summary all =
      Paths(model, [&](StmtId id) { return slots.moved_by(model.stmts[id]) != none<MachineId>; }).of(moves);
  if (!all.marked) result.targets.push_back(result.location);
  result.may_fault |= all.may_loop;
  result.outcomes = all.may_loop && all.outcomes > 1 ? Footprint::max_outcomes : all.outcomes;
  if (!opening.empty()) {
    const auto takes = [&](StmtId id) {
      return model.stmts[id].kind == StmtKind::take && opening.contains(id);
    };
    result.always_takes = Paths(model, takes).of(moves).marked;
  }
  for (const StmtId store : result.stores) {
    const std::optional<Drift> drift = drift_of(model, slots, model.stmts[store]);
    if (!drift) continue;
    const auto drifts = [&](StmtId id) { return drift_of(model, slots, model.stmts[id]) == drift; };
    if (Paths(model, drifts).of(moves).marked) result.drift = drift;
    return;
  }
}

}  // namespace

std::optional<Drift> drift_of(const Model& model, Slots& slots, const Stmt& stmt) {
  if (stmt.kind != StmtKind::assign || stmt.exprs.size() > 1) return std::nullopt;
  const Expr& sum = model.exprs[stmt.exprs[0]];
  if (sum.op != Op::add && sum.op != Op::subtract) return std::nullopt;
  const Expr& old = model.exprs[sum.operands[0]];
  const Expr& step = model.exprs[sum.operands[1]];
  if (old.op != Op::load || old.variable != VarId{stmt.id} || step.op != Op::constant || step.value == 0) {
    return std::nullopt;
  }
  return Drift{slots.span(old.variable).first, (step.value > 0) == (sum.op == Op::add)};
}

std::optional<Footprint> footprint_of(Builder& builder, Slots& slots, const std::vector<bool>& dead_stores,
                                      MachineId machine, std::uint32_t location) {
  const Model& model = builder.model();
  const StmtId moves = model.machines[machine].locations[location].moves;
  if (moves == none<StmtId>) return std::nullopt;
  const std::vector<StmtId> all = statements_under(model, moves, max_statements);
  if (all.size() > max_statements) return std::nullopt;
  Footprint result{machine, location};
  bool has_wrappers = false;
  for (const StmtId id : all) {
    const Stmt& stmt = model.stmts[id];
    const MachineId moved = slots.moved_by(stmt);
    if (stmt.kind == StmtKind::run || (moved != none<MachineId> && moved != machine)) return std::nullopt;
    if (moved == machine) result.targets.push_back(slots.destination(stmt));
    result.may_fault |= slots.may_fault(stmt);
    result.passes_accepting |= stmt.kind == StmtKind::pass_accepting;
    has_wrappers |= is_wrapper(stmt);
  }

  const Wrappers opening = has_wrappers ? OpeningWrappers(builder, slots).of(moves) : Wrappers{};
  std::unordered_set<StmtId> outside;
  if (!opening.empty()) {
    const auto opens = [&](StmtId id) { return opening.contains(id); };
    for (const StmtId id : statements_under(model, moves, max_statements, opens)) outside.insert(id);
  }
  for (const StmtId id : all) {
    if (opening.contains(id)) result.queues.push_back(opening.at(id));
    const bool in_queue = opening.contains(id) || (!opening.empty() && !outside.contains(id));
    note_accesses(model, slots, dead_stores, id, in_queue, result);
  }
  note_paths(model, slots, moves, opening, result);
  if (result.outcomes == 0) return std::nullopt;
  return result;
}

}  // namespace trawl
