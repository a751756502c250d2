#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/promela/embedded/guest.hpp"
#include "coordinator/import/promela/lowering.hpp"

namespace trawl::promela {
namespace {

/// The most statements of an atomic sequence that are written out in one routine.
constexpr int longest_turn = 48;

bool are_opposite(const Model& model, ExprId first, ExprId second) {
  const Expr& a = model.exprs[first];
  const Expr& b = model.exprs[second];
  if (a.op == Op::logical_not) return a.operands[0] == second;
  if (a.op == Op::equal) return b.op == Op::not_equal && a.operands == b.operands;
  return a.op == Op::less && b.op == Op::less_equal && a.operands[0] == b.operands[1] &&
         a.operands[1] == b.operands[0];
}

}  // namespace

void Lowering::lower_machine(Instance& self) {
  for (std::uint32_t i = 1; i < self.automaton->resting; ++i) {
    const StmtId moves = resting_moves(self, self.automaton->points[i]);
    model_.machines[self.machine].locations[i].moves = moves;
    for (; !pending_turns_.empty(); pending_turns_.pop_front()) {
      const PendingTurn pending = pending_turns_.front();
      const StmtId body = turn_body(*pending.instance, pending.point);
      model_.routines[pending.routine].body = body;
    }
  }
}

StmtId Lowering::resting_moves(Instance& self, const Point& point) {
  // A step that only moves on is shown only when it starts a turn.
  return statement_of(
      permitted(self, checked_options(self, point, [&](StepId id) {
                  Move result = move(self, id);
                  if (is_silent(self, id)) {
                    result.body = build_.sequence({build_.fire(self.transitions[id]), result.body});
                  }
                  return result;
                })));
}

Lowering::Move Lowering::options(const Instance& self, const Point& point,
                                 const std::function<Move(StepId)>& move_of) {
  const Table<StepId, Step>& steps = self.automaton->steps;
  Move result = never();
  for (auto tier = point.tiers.rbegin(); tier != point.tiers.rend(); ++tier) {
    std::vector<Move> moves;
    for (std::size_t begin = 0, end = 1; begin < tier->size(); begin = end++) {
      const Step& first = steps[(*tier)[begin]];
      while (first.d_step != none<VertexId> && end < tier->size() &&
             steps[(*tier)[end]].d_step == first.d_step)
        ++end;
      Move option = never();
      for (std::size_t i = end; i > begin; --i) option = first_of(move_of((*tier)[i - 1]), option);
      if (first.yields) {
        moves = {first_of(either(std::move(moves)), option)};
      } else {
        moves.push_back(option);
      }
    }
    result = first_of(either(std::move(moves)), result);
  }
  return result;
}

// A D_proctype promises that it never has a choice.
Lowering::Move Lowering::checked_options(Instance& self, const Point& point,
                                         const std::function<Move(StepId)>& move_of) {
  Move result = options(self, point, move_of);
  if (!program_[self.slot.process].deterministic || point.in_d_step) return result;
  std::vector<ExprId> clashes;
  ExprId earlier = build_.boolean(false);
  VertexId d_step = none<VertexId>;
  ExprId current = earlier;
  for (const StepId id : point.tiers.back()) {
    const Step& step = self.automaton->steps[id];
    if (step.yields) continue;
    if (step.d_step == none<VertexId> || step.d_step != d_step) earlier = current;
    d_step = step.d_step;
    clashes.push_back(build_.all({earlier, can_run(self, id)}));
    current = build_.any({current, can_run(self, id)});
  }
  build_.at(point.position);
  const SiteId site = build_.site(SiteKind::runtime, "a D_proctype has more than one option that can run");
  result.body = build_.sequence({build_.check(build_.negation(build_.any(clashes)), site), result.body});
  return result;
}

Lowering::Move Lowering::permitted(Instance& self, Move move) {
  move.guard = build_.all({provided(self), move.guard});
  if (self.priority == none<VarId>) return move;
  return {move.guard, build_.sequence({unrivalled(self), move.body}), true};
}

// What follows the effect of a step: the rest of the turn, or the place where the process rests.
StmtId Lowering::after(Instance& self, StepId id) {
  const Step& step = self.automaton->steps[id];
  const Point& target = self.automaton->points[step.target];
  if (is_claim(self) && (target.is_end || step.dies)) {
    build_.at(program_[self.slot.process].end);
    return build_.fault(build_.site(SiteKind::claim, "the claim reaches its end"));
  }
  std::vector<StmtId> steps{leaving(self, step, false)};
  if (step.goes_on) {
    if (target.marks.accept) steps.push_back(build_.add({.kind = StmtKind::pass_accepting}));
    steps.push_back(turn(self, step.target));
  }
  return build_.sequence(steps);
}

// Within a turn, the location is set only where it can be seen. A sender `hands_over` its turn.
StmtId Lowering::leaving(Instance& self, const Step& step, bool hands_over) {
  if (self.automaton->points[step.target].in_d_step) return build_.skip();
  std::vector<StmtId> steps;
  if (last_ != none<VarId> && !is_claim(self))
    steps.push_back(build_.assign(last_, build_.constant(self.slot.pid)));
  // A timeout lasts for one statement.
  if ((step.goes_on || hands_over) && timed_.contains(self.slot.process)) {
    const bool may_have_used_it =
        step.d_step != none<VertexId> || hands_over ||
        program_.contains(program_[self.slot.process].provided, senses_timeout) ||
        (step.statement != none<StatementId> && program_.reads(program_[step.statement], senses_timeout));
    if (may_have_used_it) steps.push_back(build_.assign(timeout_, build_.constant(0)));
  }
  if (!step.goes_on || hands_over || watches_locations_)
    steps.push_back(build_.go(self.machine, step.target));
  return build_.sequence(steps);
}

// The rest of a turn, from a point inside an atomic sequence or a d_step.
StmtId Lowering::turn(Instance& self, std::uint32_t index) {
  if (const auto known = self.turns.find(index); known != self.turns.end()) return known->second;
  const Point& point = self.automaton->points[index];
  const auto only_leaves = [&](StepId id) {
    const Statement* statement = statement_at(self, id);
    const bool has_effect = statement != nullptr && statement->kind != Statement::Kind::jump &&
                            statement->kind != Statement::Kind::leave;
    return !has_effect && !self.automaton->steps[id].goes_on;
  };
  if ((!point.shared || std::ranges::all_of(point.steps(), only_leaves)) && turn_depth_ < longest_turn) {
    ++turn_depth_;
    const StmtId body = turn_body(self, index);
    --turn_depth_;
    return self.turns[index] = body;
  }
  build_.at(point.position);
  const RoutineId routine = build_.routine(fmt::format("{} at line {}", self.name, point.position.line));
  pending_turns_.push_back({&self, index, routine});
  return self.turns[index] = build_.call(routine);
}

StmtId Lowering::turn_body(Instance& self, std::uint32_t index) {
  const Point& point = self.automaton->points[index];
  const Move next = checked_options(self, point, [&](StepId step) { return move(self, step); });
  if (point.in_d_step) {
    build_.at(point.position);
    return may_block(next)
               ? statement_of(first_of(next, always(fault("a d_step blocks after its first statement"))))
               : next.body;
  }
  const bool is_indivisible = std::ranges::any_of(point.steps(), [&](StepId step) {
    const Statement* statement = statement_at(self, step);
    return statement != nullptr && statement->kind == Statement::Kind::foreign &&
           guest_->lies_within_section(statement->foreign);
  });
  if (is_claim(self) || index >= self.automaton->resting || is_indivisible) return statement_of(next);
  return statement_of(first_of(permitted(self, next), always(build_.go(self.machine, index))));
}

Lowering::Move Lowering::either(std::vector<Move> moves) {
  std::erase_if(moves, [&](Move move) { return is_never(move); });
  if (moves.empty()) return never();
  if (moves.size() == 1) return moves[0];
  if (moves.size() == 2 && (are_opposite(model_, moves[0].guard, moves[1].guard) ||
                            are_opposite(model_, moves[1].guard, moves[0].guard))) {
    return {build_.boolean(true), build_.branch(moves[0].guard, moves[0].body, moves[1].body),
            moves[0].may_fail || moves[1].may_fail};
  }
  std::vector<StmtId> statements;
  bool may_fail = true;
  for (const Move& move : moves) {
    statements.push_back(statement_of(move));
    may_fail &= may_block(move);
  }
  return {build_.boolean(true), build_.choice(statements), may_fail};
}

// `second` only where `first` cannot run.
Lowering::Move Lowering::first_of(Move first, Move second) {
  if (is_never(first)) return second;
  if (is_never(second) || !may_block(first)) return first;
  // C can have unknowns, and then a statement may block for some of their values.
  if (first.may_fail && guest_ != nullptr) {
    return {build_.boolean(true), build_.prefer(statement_of(first), statement_of(second)),
            may_block(second)};
  }
  const StmtId body = first.may_fail ? build_.or_else(statement_of(first), statement_of(second))
                                     : build_.branch(first.guard, first.body, statement_of(second));
  return {build_.boolean(true), body, may_block(second)};
}

bool Lowering::is_never(Move move) const {
  return build_.constant_value(move.guard) == 0 || build_.is_fail(move.body);
}

bool Lowering::may_block(Move move) const { return move.may_fail || build_.constant_value(move.guard) != 1; }

}  // namespace trawl::promela
