#include "common/change/transition_code.hpp"

#include <algorithm>
#include <utility>

#include "common/model/graph.hpp"
#include "common/model/walk.hpp"

namespace trawl {
namespace {

/// A statement that is shared by more paths than this gets no guards from the others.
constexpr std::uint32_t most_approaches = 64;

/// By statement: whether running it may fire a transition.
std::vector<bool> firing_statements(const Model& model) {
  Graph users(model.stmts.size());
  std::vector<std::uint32_t> firing;
  for (const StmtId id : model.stmts.ids()) {
    const Stmt& stmt = model.stmts[id];
    if (stmt.kind == StmtKind::fire || stmt.kind == StmtKind::run) {
      firing.push_back(index_of(id));
      continue;
    }
    for_each_part(model, stmt, [&](StmtId part) {
      if (part != none<StmtId>) users[index_of(part)].push_back(index_of(id));
    });
  }
  return reachable(users, firing);
}

/// Walks down from the roots, and gives each statement to the transition before it or else to those after it.
class Attribution {
 public:
  explicit Attribution(const Model& model)
      : model_(model),
        firing_(firing_statements(model)),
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

  void enter(Visit visit) {
    if (visit.stmt == none<StmtId>) return;
    if (!firing_[index_of(visit.stmt)]) return give(visit.owner, {visit.stmt});
    if (++approaches_[index_of(visit.stmt)] > most_approaches) visit.lead = 0;
    if (seen_.insert(visit).second) open_.push_back(visit);
  }

  void give(TransitionId owner, std::vector<StmtId> body) {
    if (owner != none<TransitionId>) code_[index_of(owner)].bodies.insert(std::move(body));
  }

  std::uint32_t lead(Lead entry) {
    leads_.push_back(entry);
    return leads_.size() - 1;
  }

  void visit(const Visit& at) {
    const Stmt& stmt = model_.stmts[at.stmt];
    if (stmt.kind == StmtKind::fire) return visit_sequence(at, {at.stmt});
    if (stmt.kind == StmtKind::sequence) return visit_sequence(at, stmt.children);
    for (std::size_t i = 0; i < stmt.children.size(); ++i) {
      const bool guarded = stmt.kind == StmtKind::branch && i == 0;
      enter({stmt.children[i], at.owner, guarded ? lead({at.lead, stmt.exprs[0]}) : at.lead, at.in_moves});
    }
  }

  void visit_sequence(Visit at, const std::vector<StmtId>& children) {
    const auto fires = [&](StmtId id) { return model_.stmts[id].kind == StmtKind::fire; };
    if (std::ranges::any_of(children, fires)) at.owner = none<TransitionId>;
    std::vector<StmtId> body;
    for (const StmtId id : children) {
      const Stmt& child = model_.stmts[id];
      if (fires(id)) {
        give(at.owner, std::exchange(body, {}));
        at.owner = TransitionId{child.id};
        note_leads(at.owner, std::exchange(at.lead, 0));
      } else if (firing_[index_of(id)]) {
        enter({id, at.owner, std::exchange(at.lead, 0), at.in_moves});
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
  std::vector<bool> firing_;
  std::vector<std::uint32_t> approaches_;
  std::vector<TransitionCode> code_;
  std::vector<Lead> leads_{1};
  std::set<Visit> seen_;
  std::vector<Visit> open_;
};

}  // namespace

std::vector<TransitionCode> transition_code(const Model& model) { return Attribution(model).find(); }

bool is_drawn(const Model& model, const Transition& transition) {
  return transition.machine == none<MachineId> ||
         std::ranges::any_of(model.machines[transition.machine].locations, &Location::drawn);
}

}  // namespace trawl
