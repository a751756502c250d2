#include "common/change/transition_code.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "common/model/graph.hpp"
#include "common/model/walk.hpp"
#include "common/reduce/slots.hpp"

namespace trawl {
namespace {

/// A statement that is shared by more paths than this gets no guards from the others.
constexpr std::uint32_t most_approaches = 64;

/// Where transitions are first selected and then fired, each has a scratch variable that says that it is.
using Picks = std::map<VarId, TransitionId>;

/// By statement: whether it may run one that `matches`.
std::vector<bool> leading_to(const Model& model, const std::function<bool(const Stmt&)>& matches) {
  Graph users(model.stmts.size());
  std::vector<std::uint32_t> found;
  for (const StmtId id : model.stmts.ids()) {
    const Stmt& stmt = model.stmts[id];
    if (stmt.kind == StmtKind::run || matches(stmt)) found.push_back(index_of(id));
    if (stmt.kind == StmtKind::run) continue;
    for_each_part(model, stmt, [&](StmtId part) {
      if (part != none<StmtId>) users[index_of(part)].push_back(index_of(id));
    });
  }
  return reachable(users, found);
}

/// The scratch variable that `condition` compares with a constant, or `none`.
VarId tested_scratch(const Model& model, ExprId condition) {
  const auto [left, right, third] = model.exprs[condition].operands;
  if (right == none<ExprId> || third != none<ExprId>) return none<VarId>;
  const bool mirrored = model.exprs[left].op == Op::constant;
  const Expr& load = model.exprs[mirrored ? right : left];
  if (load.op != Op::load || model.exprs[mirrored ? left : right].op != Op::constant) return none<VarId>;
  return model.variables[load.variable].role == Role::scratch ? load.variable : none<VarId>;
}

/// Walks down from the roots, and gives each statement to the transition before it or else to those after it.
class Attribution {
 public:
  Attribution(const Model& model, Picks picks)
      : model_(model),
        slots_(model),
        picks_(std::move(picks)),
        firing_(leading_to(model, [&](const Stmt& stmt) { return fires(stmt); })),
        deciding_(leading_to(
            model, [&](const Stmt& stmt) { return fires(stmt) || picked_by(stmt) != none<TransitionId>; })),
        approaches_(model.stmts.size()),
        code_(model.transitions.size()) {}

  std::vector<TransitionCode> find() {
    for (const Machine& machine : model_.machines) {
      for (const Location& location : machine.locations) enter({.stmt = location.moves, .in_moves = true});
    }
    for (const Routine& routine : model_.routines) enter({routine.body});
    enter({model_.init});
    enter({model_.step});
    while (!open_.empty()) {
      const Visit next = open_.back();
      open_.pop_back();
      visit(next);
    }
    return std::move(code_);
  }

 private:
  /// A condition or a statement on the way to a `fire`, in a list that ends at 0.
  struct Lead {
    std::uint32_t earlier = 0;
    ExprId guard = none<ExprId>;
    StmtId stmt = none<StmtId>;
  };
  struct Visit {
    StmtId stmt;
    TransitionId owner = none<TransitionId>;
    std::uint32_t lead = 0;
    bool in_moves = false;
    auto operator<=>(const Visit&) const = default;
  };

  // In a drawing, a step that the author did not write is part of the transition that causes it.
  [[nodiscard]] bool fires(const Stmt& stmt) const {
    if (stmt.kind != StmtKind::fire) return false;
    const Transition& transition = model_.transitions[TransitionId{stmt.id}];
    if (transition.written) return true;
    const auto [entry, added] = drawn_.try_emplace(transition.machine);
    if (added) entry->second = is_drawn(model_, transition);
    return !entry->second;
  }

  /// The transition whose pick the statement sets, or that it runs for.
  [[nodiscard]] TransitionId picked_by(const Stmt& stmt) const {
    VarId pick = stmt.kind == StmtKind::branch ? tested_scratch(model_, stmt.exprs[0]) : none<VarId>;
    if (stmt.kind == StmtKind::assign && model_.exprs[stmt.exprs[0]].value != 0) pick = VarId{stmt.id};
    const auto found = picks_.find(pick);
    return found == picks_.end() ? none<TransitionId> : found->second;
  }

  void enter(Visit visit) {
    if (visit.stmt == none<StmtId>) return;
    if (!deciding_[index_of(visit.stmt)]) return give(visit.owner, {visit.stmt});
    if (++approaches_[index_of(visit.stmt)] > most_approaches) visit.lead = 0;
    if (seen_.insert(visit).second) open_.push_back(visit);
  }

  // Picks are numbered anew by any edit, so they are no part of a transition.
  void give(TransitionId owner, std::vector<StmtId> body) {
    std::erase_if(body, [&](StmtId id) {
      return model_.stmts[id].kind == StmtKind::assign && picks_.contains(VarId{model_.stmts[id].id});
    });
    if (owner != none<TransitionId>) code_[index_of(owner)].bodies.insert(std::move(body));
  }

  std::uint32_t lead(Lead entry) {
    const auto is_pick = [&](ExprId id) { return picks_.contains(model_.exprs[id].variable); };
    if (!picks_.empty() && std::ranges::any_of(slots_.parts({entry.guard}), is_pick)) return entry.earlier;
    leads_.push_back(entry);
    return leads_.size() - 1;
  }

  void visit(const Visit& at) {
    const Stmt& stmt = model_.stmts[at.stmt];
    if (stmt.kind == StmtKind::fire) return visit_sequence(at, {at.stmt});
    if (stmt.kind == StmtKind::sequence) return visit_sequence(at, stmt.children);
    const TransitionId picked = picked_by(stmt);
    if (stmt.kind == StmtKind::assign) return note_leads(picked, at.lead);
    for (std::size_t i = 0; i < stmt.children.size(); ++i) {
      const bool guarded = stmt.kind == StmtKind::branch && i == 0;
      enter({stmt.children[i], guarded && picked != none<TransitionId> ? picked : at.owner,
             guarded ? lead({at.lead, stmt.exprs[0]}) : at.lead, at.in_moves});
    }
  }

  void visit_sequence(Visit at, const std::vector<StmtId>& children) {
    if (std::ranges::any_of(children, [&](StmtId id) { return fires(model_.stmts[id]); }))
      at.owner = none<TransitionId>;
    std::vector<StmtId> body;
    for (const StmtId id : children) {
      const Stmt& child = model_.stmts[id];
      if (fires(child)) {
        give(at.owner, std::exchange(body, {}));
        at.owner = TransitionId{child.id};
        note_leads(at.owner, std::exchange(at.lead, 0));
      } else if (deciding_[index_of(id)]) {
        enter({id, at.owner, at.lead, at.in_moves});
        if (firing_[index_of(id)]) at.lead = 0;
      } else if (at.owner != none<TransitionId>) {
        body.push_back(id);
      } else if (child.kind == StmtKind::assume) {
        at.lead = lead({at.lead, child.exprs[0]});
      } else if (at.in_moves) {
        at.lead = lead({.earlier = at.lead, .stmt = id});
      }
    }
    give(at.owner, std::move(body));
  }

  void note_leads(TransitionId transition, std::uint32_t last) {
    TransitionCode& code = code_[index_of(transition)];
    for (; last != 0; last = leads_[last].earlier) {
      if (leads_[last].guard != none<ExprId>) code.guards.insert(leads_[last].guard);
      if (leads_[last].stmt != none<StmtId>) code.prelude.insert(leads_[last].stmt);
    }
  }

  const Model& model_;
  Slots slots_;
  Picks picks_;
  mutable std::map<MachineId, bool> drawn_;
  std::vector<bool> firing_;
  /// By statement: it may fire a transition, or pick one.
  std::vector<bool> deciding_;
  std::vector<std::uint32_t> approaches_;
  std::vector<TransitionCode> code_;
  std::vector<Lead> leads_{1};
  std::set<Visit> seen_;
  std::vector<Visit> open_;
};

/// The scratch variables that are only set to constants, and guard a single transition.
Picks picks_in(const Model& model, const std::vector<TransitionCode>& codes) {
  Picks picks;
  for (const TransitionId id : model.transitions.ids()) {
    for (const ExprId guard : codes[index_of(id)].guards) {
      TransitionId& guarded = picks.try_emplace(tested_scratch(model, guard), id).first->second;
      if (guarded != id) guarded = none<TransitionId>;
    }
  }
  for (const Stmt& stmt : model.stmts) {
    if (stmt.kind == StmtKind::fresh ||
        (stmt.kind == StmtKind::assign && model.exprs[stmt.exprs[0]].op != Op::constant))
      picks.erase(VarId{stmt.id});
  }
  std::erase_if(
      picks, [](const auto& pick) { return pick.first == none<VarId> || pick.second == none<TransitionId>; });
  return picks;
}

}  // namespace

std::vector<TransitionCode> transition_code(const Model& model) {
  std::vector<TransitionCode> codes = Attribution(model, {}).find();
  Picks picks = picks_in(model, codes);
  return picks.empty() ? codes : Attribution(model, std::move(picks)).find();
}

bool is_drawn(const Model& model, const Transition& transition) {
  return transition.machine == none<MachineId> ||
         std::ranges::any_of(model.machines[transition.machine].locations, &Location::drawn);
}

}  // namespace trawl
