#include "common/temporal/product.hpp"

#include <algorithm>

#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"

namespace trawl {
namespace {

VarId add_flag(Model& model, std::string name, Role role) {
  return model.variables.add({.name = std::move(name), .sort = Sort::boolean, .range = {0, 1}, .role = role});
}

/// Replaces `stop` by a flag that skips the rest of each sequence, so that more can follow a step.
void remove_stops(Builder& builder) {
  Model& model = builder.model();
  std::vector<std::uint32_t> stops;
  for (const StmtId id : model.stmts.ids()) {
    if (model.stmts[id].kind == StmtKind::stop) stops.push_back(index_of(id));
  }
  if (stops.empty()) return;
  const std::vector<bool> may_stop = reachable(reversed(statement_graph(model)), stops);
  const VarId stopped = add_flag(model, "stopped", Role::scratch);
  rewrite(builder, {.statement = [&](StmtId id, const Stmt& stmt) {
            if (stmt.kind == StmtKind::stop) return builder.assign(stopped, builder.boolean(true));
            if (stmt.kind != StmtKind::sequence || !may_stop[index_of(id)]) return none<StmtId>;
            StmtId rest = builder.skip();
            for (std::size_t i = stmt.children.size(); i-- > 0;) {
              if (may_stop[index_of(model.stmts[id].children[i])] && !builder.is_skip(rest)) {
                rest = builder.branch(builder.load(stopped), builder.skip(), rest);
              }
              rest = builder.sequence({stmt.children[i], rest});
            }
            return rest;
          }});
}

/// Makes `marks` set a new flag of the state, which is `none` if there are none.
VarId note_passing(Builder& builder, const std::vector<StmtId>& marks) {
  if (marks.empty()) return none<VarId>;
  Model& model = builder.model();
  const VarId passed = add_flag(model, "passed accepting", Role::internal);
  const StmtId note = builder.assign(passed, builder.boolean(true));
  rewrite(builder, {.statement = [&](StmtId id, const Stmt&) {
            return std::ranges::binary_search(marks, id) ? note : none<StmtId>;
          }});
  return passed;
}

/// The claim's move. It leaves the scratch variables zero, as the system expects them.
StmtId claim_move(Builder& builder, MachineId claim) {
  const Model& model = builder.model();
  std::vector<StmtId> parts{builder.run(claim)};
  std::vector<bool> used(model.variables.size());
  for (const StmtId id : reachable_statements(model, parts)) {
    if (model.stmts[id].kind == StmtKind::assign) used[model.stmts[id].id] = true;
  }
  for (const VarId id : model.variables.ids()) {
    if (!used[index_of(id)] || model.variables[id].role != Role::scratch) continue;
    for (std::uint32_t cell = 0; cell < model.variables[id].cells(); ++cell) {
      parts.push_back(clear(builder, id, cell));
    }
  }
  return builder.sequence(parts);
}

/// `second` for exactly those values of a node for which `first` has no outcome.
StmtId otherwise(Builder& builder, bool concrete, StmtId first, StmtId second) {
  if (concrete) return builder.or_else(first, second);
  return builder.add({.kind = StmtKind::prefer, .id = 1, .children = {first, second}});
}

/// Weak fairness by Choueka's counter. At 0 it waits for an accepting node. Then it waits for each machine in
/// turn, until that moves or cannot. So it returns to 0 for ever on the fair accepting runs and no others.
class Fairness {
 public:
  Fairness(Builder& builder, bool concrete) : builder_(&builder), concrete_(concrete) {
    Model& model = builder.model();
    std::vector<std::int64_t> turns(model.machines.size());
    for (const Transition& transition : model.transitions) {
      const MachineId id = transition.machine;
      if (id == none<MachineId> || model.machines[id].observer || turns[index_of(id)] != 0) continue;
      machines_.push_back(id);
      turns[index_of(id)] = std::ssize(machines_);
    }
    turn_ = model.variables.add(
        {.name = "fair turn", .range = {0, std::ssize(machines_)}, .role = Role::internal});
    moved_ = add_flag(model, "moved in turn", Role::scratch);
    rewrite(builder, {.statement = [&](StmtId id, const Stmt& stmt) {
              if (stmt.kind != StmtKind::fire) return none<StmtId>;
              const MachineId mover = model.transitions[TransitionId{stmt.id}].machine;
              if (mover == none<MachineId> || turns[index_of(mover)] == 0) return none<StmtId>;
              const ExprId moved = builder.any({builder.load(moved_), is_turn(turns[index_of(mover)])});
              return builder.sequence({id, builder.assign(moved_, moved)});
            }});
  }

  ExprId is_turn(std::int64_t turn) {
    return builder_->binary(Op::equal, builder_->load(turn_), builder_->constant(turn));
  }

  StmtId next_turn() {
    Builder& b = *builder_;
    const ExprId next = b.binary(Op::add, b.load(turn_), b.constant(1));
    return b.assign(turn_, b.conditional(is_turn(std::ssize(machines_)), b.constant(0), next));
  }

  /// `system` with the counter kept.
  StmtId counted(StmtId system) {
    Builder& b = *builder_;
    const ExprId moved = b.load(moved_);
    if (concrete_) return b.sequence({pass_disabled(), system, b.branch(moved, next_turn(), b.skip())});
    // A machine may be enabled for some values only, which a `probe` cannot tell apart.
    const StmtId served = otherwise(b, false, b.sequence({system, b.assume(moved), next_turn()}),
                                    b.sequence({next_turn(), system}));
    return b.branch(is_turn(0), system,
                    b.choice({b.sequence({system, b.assume(b.negation(moved))}), served}));
  }

 private:
  /// `statement` with the `run` of every other machine failing. Sets `found` if it runs `machine`.
  StmtId only_for(MachineId machine, StmtId statement, bool& found) {
    Stmt stmt = builder_->model().stmts[statement];
    if (stmt.kind == StmtKind::run) {
      found |= stmt.id == index_of(machine);
      return stmt.id == index_of(machine) ? statement : builder_->fail();
    }
    if (stmt.children.empty()) return statement;
    for (StmtId& child : stmt.children) child = only_for(machine, child, found);
    return builder_->add(std::move(stmt));
  }

  /// A machine that waits for a timeout is enabled wherever no other can move.
  StmtId unless_enabled_when_stuck(MachineId machine, StmtId disabled) {
    Builder& b = *builder_;
    if (b.model().when_stuck == none<StmtId>) return disabled;
    bool found = false;
    const StmtId wakes = only_for(machine, b.model().when_stuck, found);
    if (!found) return disabled;
    std::vector<StmtId> runs;
    runs.reserve(machines_.size());
    for (const MachineId other : machines_) runs.push_back(b.run(other));
    return b.probe(b.choice(runs), disabled, b.probe(wakes, b.skip(), disabled));
  }

  StmtId pass_disabled() {
    Builder& b = *builder_;
    Model& model = b.model();
    const RoutineId loop = b.routine("pass the turns of disabled machines");
    const StmtId again = b.sequence({next_turn(), b.call(loop)});
    StmtId body = none<StmtId>;
    if (model.interleaved) {
      std::map<std::int64_t, StmtId> cases;
      for (std::int64_t turn = 1; const MachineId machine : machines_) {
        cases[turn++] = b.probe(b.run(machine), b.skip(), unless_enabled_when_stuck(machine, again));
      }
      body = b.select(b.load(turn_), cases, b.skip());
    } else {
      const StmtId moves = b.sequence({model.step, b.assume(b.load(moved_))});
      body = b.branch(is_turn(0), b.skip(), b.probe(moves, b.skip(), again));
    }
    model.routines[loop].body = body;
    return b.call(loop);
  }

  Builder* builder_;
  bool concrete_;
  std::vector<MachineId> machines_;
  VarId turn_ = none<VarId>;
  VarId moved_ = none<VarId>;
};

StmtId endless_system(Builder& builder, const Property& property, bool concrete) {
  Model& model = builder.model();
  if (property.kind == Property::Kind::progress || property.kind == Property::Kind::invariant)
    return model.step;
  const TransitionId repeat = model.transitions.add(
      {property.claim, 0, 0, "nothing can move, so the state repeats", property.position, false});
  return otherwise(builder, concrete, model.step, builder.fire(repeat));
}

}  // namespace

void multiply(Builder& builder, Property& property, const ClaimTraits& traits, bool fair, bool concrete) {
  Model& model = builder.model();

  remove_stops(builder);
  const VarId passed = note_passing(builder, accepting_marks(model, property));
  std::optional<Fairness> fairness;
  if (fair && traits.needs_cycles) fairness.emplace(builder, concrete);

  ExprId recurs = property.condition;
  if (passed != none<VarId>) recurs = builder.any({recurs, builder.load(passed)});
  std::vector<StmtId> parts;
  if (fairness) {
    recurs = builder.all({fairness->is_turn(0), recurs});
    parts.push_back(builder.branch(recurs, fairness->next_turn(), builder.skip()));
  }
  if (passed != none<VarId>) parts.push_back(builder.assign(passed, builder.boolean(false)));
  parts.push_back(claim_move(builder, property.claim));
  const StmtId system = endless_system(builder, property, concrete);
  parts.push_back(fairness ? fairness->counted(system) : system);

  model.step = builder.sequence(parts);
  model.interleaved = false;
  model.when_stuck = none<StmtId>;
  if (traits.needs_cycles) model.recurrence = model.predicates.add({property.name + " accepts", recurs});
}

}  // namespace trawl
