#include <algorithm>

#include "coordinator/import/promela/lowering.hpp"

namespace trawl::promela {
namespace {

/// A channel with up to this many cells is shifted by straight code, a larger one by a loop.
constexpr std::size_t most_unrolled = 12;

bool looks_at_channels(const Expression& part) {
  return part.kind == Expression::Kind::length || part.kind == Expression::Kind::full ||
         part.kind == Expression::Kind::poll || part.kind == Expression::Kind::enabled;
}

}  // namespace

StmtId Lowering::queue_operation(Instance& self, StepId step, const Channel::Target& target, ExprId number) {
  const Statement& statement = *statement_at(self, step);
  const bool sends = statement.kind == Statement::Kind::send;
  build_.at(statement.position);
  const ExprId ready = sends ? has_room(target) : has_message(self, target, {}, false);
  const ExprId guard = sends ? ready : has_message(self, target, statement.arguments, statement.by_content);
  std::vector<StmtId> steps{build_.assume(guard), build_.fire(self.transitions[step])};

  // The statement may change what its own channel expression means.
  Channel::Target pinned = target;
  if (target.queue->count == 1) pinned.cell = build_.constant(0);
  if (!build_.constant_value(pinned.cell)) {
    steps.push_back(build_.assign(cell_variable(*target.queue), target.cell));
    pinned.cell = build_.load(cell_variable(*target.queue));
  }
  const ExprId pinned_number = plus(pinned.cell, target.queue->first);
  const StmtId wrong = wrong_field_count(statement, *target.queue->type);
  build_.at(statement.position);
  if (wrong != none<StmtId>) {
    steps.push_back(wrong);
  } else {
    steps.push_back(sends ? append(self, statement, pinned, pinned_number)
                          : take(self, statement, pinned, pinned_number));
  }

  const StmtId operation = build_.sequence(steps);
  if (statement.by_content || statement.copies || program_.reads(statement, looks_at_channels))
    return operation;
  return build_.add(
      {.kind = sends ? StmtKind::append : StmtKind::take, .exprs = {number, ready}, .children = {operation}});
}

StmtId Lowering::append(Instance& self, const Statement& send, const Channel::Target& target, ExprId number) {
  const Queue& queue = *target.queue;
  std::vector<StmtId> steps;
  std::vector<ExprId> sent = values(self, send.arguments);
  build_.at(send.position);
  ExprId slot = length(target);
  if (send.by_content && queue.type->capacity > 1) {
    sent = kept(sent, steps);
    steps.push_back(make_room_in_order(target, sent));
    slot = build_.load(slot_variable(queue));
  }
  for (std::size_t i = 0; i < sent.size(); ++i) sent[i] = truncate(sent[i], queue.type->fields[i]);
  steps.push_back(put(target, slot, sent));
  steps.push_back(announce(self, send, {number, queue.type, {queue.origin}, sent}));
  steps.push_back(change_length(target, 1));
  return build_.sequence(steps);
}

// Leaves the slot variable at the first greater message, and moves that one and the rest up.
StmtId Lowering::make_room_in_order(const Channel::Target& target, const std::vector<ExprId>& sent) {
  const VarId slot = slot_variable(*target.queue);
  const VarId hole = scratch("hole", model_.variables[slot].range);
  const std::vector<ExprId> held = message(target, build_.load(slot));
  std::vector<ExprId> smaller_at;
  ExprId same_so_far = build_.boolean(true);
  for (std::size_t i = 0; i < sent.size(); ++i) {
    smaller_at.push_back(build_.all({same_so_far, build_.binary(Op::less, sent[i], held[i])}));
    same_so_far = build_.all({same_so_far, build_.binary(Op::equal, sent[i], held[i])});
  }
  const ExprId goes_later = build_.all(
      {build_.binary(Op::less, build_.load(slot), length(target)), build_.negation(build_.any(smaller_at))});
  const StmtId move_up =
      build_.sequence({put(target, build_.load(hole), message(target, plus(build_.load(hole), -1))),
                       increase(hole, none<ExprId>, -1)});
  return build_.sequence(
      {build_.assign(slot, build_.constant(0)),
       loop("find the place", goes_later, increase(slot, none<ExprId>, 1)),
       build_.assign(hole, length(target)),
       loop("make room", build_.binary(Op::less, build_.load(slot), build_.load(hole)), move_up)});
}

StmtId Lowering::take(Instance& self, const Statement& receive, const Channel::Target& target,
                      ExprId number) {
  const Queue& queue = *target.queue;
  const bool searches = receive.by_content && queue.type->capacity > 1;
  std::vector<StmtId> steps;
  const std::vector<ExprId> fields =
      message(target, searches ? build_.load(slot_variable(queue)) : build_.constant(0));
  if (searches) {
    const ExprId differs = build_.negation(matches(self, receive.arguments, fields));
    steps.push_back(build_.assign(slot_variable(queue), build_.constant(0)));
    steps.push_back(loop("find the message", differs, increase(slot_variable(queue), none<ExprId>, 1)));
  }
  if (!receive.copies) steps.push_back(announce(self, receive, {number, queue.type, {queue.origin}, fields}));
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Expression& pattern = program_[receive.arguments[i]];
    if (pattern.kind == Expression::Kind::variable) steps.push_back(store(self, self, pattern, fields[i]));
  }
  if (!receive.copies) steps.push_back(searches ? remove_at_slot(target) : remove_head(target));
  return build_.sequence(steps);
}

StmtId Lowering::remove_head(const Channel::Target& target) {
  const ChannelType& type = *target.queue->type;
  if (type.capacity > 2 && type.capacity * type.fields.size() > most_unrolled) {
    return build_.sequence(
        {build_.assign(slot_variable(*target.queue), build_.constant(0)), remove_at_slot(target)});
  }
  std::vector<StmtId> steps;
  for (std::uint32_t i = 1; i < type.capacity; ++i) {
    steps.push_back(put(target, build_.constant(i - 1), message(target, build_.constant(i))));
  }
  steps.push_back(
      put(target, build_.constant(type.capacity - 1), std::vector(type.fields.size(), build_.constant(0))));
  steps.push_back(change_length(target, -1));
  return build_.sequence(steps);
}

StmtId Lowering::remove_at_slot(const Channel::Target& target) {
  StmtId& removal = target.queue->removals.try_emplace(target.cell, none<StmtId>).first->second;
  if (removal != none<StmtId>) return removal;
  const VarId variable = slot_variable(*target.queue);
  const ExprId slot = build_.load(variable);
  const StmtId move_down = build_.sequence(
      {put(target, slot, message(target, plus(slot, 1))), increase(variable, none<ExprId>, 1)});
  return removal = build_.sequence(
             {change_length(target, -1),
              loop("close the gap", build_.binary(Op::less, slot, length(target)), move_down),
              put(target, slot, std::vector(target.queue->fields.size(), build_.constant(0)))});
}

StmtId Lowering::put(const Channel::Target& target, ExprId slot, const std::vector<ExprId>& fields) {
  std::vector<StmtId> steps;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    steps.push_back(build_.assign(target.queue->fields[i], slot_index(target, slot), fields[i]));
  }
  return build_.sequence(steps);
}

StmtId Lowering::change_length(const Channel::Target& target, std::int64_t amount) {
  return increase(target.queue->length, model_.exprs[length(target)].operands[0], amount);
}

VarId Lowering::cell_variable(const Queue& queue) { return scratch("channel", {0, queue.count - 1}); }

VarId Lowering::slot_variable(const Queue& queue) { return scratch("slot", {0, queue.type->capacity - 1}); }

}  // namespace trawl::promela
