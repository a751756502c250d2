#include <algorithm>

#include "coordinator/import/promela/lowering.hpp"

namespace trawl::promela {
namespace {

/// A send holds its own copy of each receive that it can meet, up to this many. Past that, sends share them.
constexpr std::size_t most_copied_receives = 24;

}  // namespace

void Lowering::find_waiting_points() {
  for (const Automaton& automaton : automata_) {
    std::vector<std::uint32_t> waiting;
    for (std::uint32_t i = 1; i < automaton.resting; ++i) {
      const auto meets = [&](StepId id) {
        return flow_.may_meet(automaton.steps[id].statement, Statement::Kind::receive);
      };
      if (std::ranges::any_of(automaton.points[i].steps(), meets)) waiting.push_back(i);
    }
    waiting_points_.add(std::move(waiting));
  }
}

Lowering::Offer Lowering::offer(Instance& self, const Statement& send, const ChannelType& type) {
  const Channel& subject = channel(self, send.subject);
  Offer result{.number = subject.number, .type = &type, .values = values(self, send.arguments)};
  for (const Channel::Target& target : subject.targets) {
    if (*target.queue->type == type) result.origins.insert(target.queue->origin);
  }
  result.values.resize(type.fields.size(), build_.constant(0));
  for (std::size_t i = 0; i < type.fields.size(); ++i)
    result.values[i] = truncate(result.values[i], type.fields[i]);
  return result;
}

StmtId Lowering::handshake(Instance& self, StepId step, const ChannelType& type) {
  const Statement& send = *statement_at(self, step);
  const StmtId fire = build_.fire(self.transitions[step]);
  const StmtId wrong = wrong_field_count(send, type);
  if (wrong != none<StmtId>) return build_.sequence({fire, wrong});

  const Offer offered = offer(self, send, type);
  const StmtId sent = build_.sequence(
      {fire, announce(self, send, offered), leaving(self, self.automaton->steps[step], true)});
  // Spin evaluates the message even if nobody receives it.
  std::vector<StmtId> steps{evaluated(offered.number)};
  for (const ExprId field : offered.values) steps.push_back(evaluated(field));

  std::vector<Instance*> receivers;
  std::size_t receives = 0;
  for (auto& [slot, receiver] : processes_) {
    if (slot.pid == self.slot.pid) continue;
    const std::size_t before = receives;
    for (const std::uint32_t point : waiting_points_[slot.process]) {
      for (const StepId id : receiver.automaton->points[point].steps()) {
        receives += build_.constant_value(accepts(receiver, id, offered)) != 0 ? 1 : 0;
      }
    }
    if (receives > before) receivers.push_back(&receiver);
  }
  if (receives > most_copied_receives) {
    steps.push_back(shared_handshake(receivers, offered, sent));
  } else {
    std::vector<StmtId> meetings;
    meetings.reserve(receivers.size());
    for (Instance* receiver : receivers) meetings.push_back(reception(*receiver, offered, sent));
    steps.push_back(build_.choice(meetings));
  }
  return build_.sequence(steps);
}

StmtId Lowering::shared_handshake(const std::vector<Instance*>& receivers, Offer offered, StmtId sent) {
  std::vector<StmtId> steps;
  offered.values = kept(offered.values, steps);
  if (!build_.constant_value(offered.number)) {
    const VarId number = scratch("rendezvous", {0, max_channels});
    steps.push_back(build_.assign(number, offered.number));
    offered.number = build_.load(number);
  }
  std::vector<StmtId> meetings;
  for (Instance* receiver : receivers) {
    const auto [shared, added] =
        receptions_.try_emplace({receiver->slot, offered.number, offered.origins, offered.values});
    if (added) {
      const RoutineId routine = build_.routine(receiver->name + " receives");
      shared->second = build_.call(routine);
      const StmtId body = reception(*receiver, offered, build_.skip());
      model_.routines[routine].body = body;
    }
    meetings.push_back(shared->second);
  }
  steps.push_back(sent);
  steps.push_back(build_.choice(meetings));
  return build_.sequence(steps);
}

// `sent` is the sender's part of the step.
StmtId Lowering::reception(Instance& receiver, const Offer& offered, StmtId sent) {
  std::map<std::int64_t, StmtId> arms;
  for (const std::uint32_t point : waiting_points_[receiver.slot.process]) {
    Move arm = options(receiver, receiver.automaton->points[point],
                       [&](StepId step) { return receive(receiver, step, offered, sent); });
    if (build_.constant_value(arm.guard) == 0) continue;
    arm.guard = build_.all({provided(receiver), arm.guard});
    arms[point] = statement_of(arm);
  }
  return build_.select(build_.load(receiver.control), arms, build_.fail());
}

Lowering::Move Lowering::receive(Instance& receiver, StepId step, const Offer& offered, StmtId sent) {
  const ExprId guard = accepts(receiver, step, offered);
  if (build_.constant_value(guard) == 0) return never();
  const Statement& statement = *statement_at(receiver, step);
  const StmtId fire = build_.fire(receiver.transitions[step]);
  const StmtId wrong = wrong_field_count(statement, *offered.type);
  if (wrong != none<StmtId>) return {guard, build_.sequence({sent, fire, wrong})};

  // A later field may have been computed from a global that an earlier one is stored in.
  std::vector<StmtId> steps;
  const std::vector<ExpressionId> targets = program_.targets(statement);
  const auto is_global = [&](ExpressionId id) {
    return program_[program_[id].leaf].owner == none<ProcessId>;
  };
  const bool overwrites = targets.size() > 1 && std::any_of(targets.begin(), targets.end() - 1, is_global);
  const bool copied = !build_.is_skip(sent) && (overwrites || volatile_messages_);
  const std::vector<ExprId> fields = copied ? kept(offered.values, steps) : offered.values;

  steps.insert(
      steps.end(),
      {sent, fire, announce(receiver, statement, {offered.number, offered.type, offered.origins, fields})});
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Expression& pattern = program_[statement.arguments[i]];
    if (pattern.kind == Expression::Kind::variable)
      steps.push_back(store(receiver, receiver, pattern, fields[i]));
  }
  steps.push_back(after(receiver, step));
  return {guard, build_.sequence(steps)};
}

ExprId Lowering::accepts(Instance& receiver, StepId step, const Offer& offered) {
  const Statement* statement = statement_at(receiver, step);
  if (statement == nullptr || statement->kind != Statement::Kind::receive || statement->copies)
    return build_.boolean(false);
  const Channel& subject = channel(receiver, statement->subject);
  const auto may_be_same = [&](const Channel::Target& target) {
    return offered.origins.contains(target.queue->origin);
  };
  if (std::ranges::none_of(subject.targets, may_be_same)) return build_.boolean(false);
  return build_.all({build_.binary(Op::equal, subject.number, offered.number),
                     matches(receiver, statement->arguments, offered.values)});
}

ExprId Lowering::has_partner(Instance& self, const Offer& offered) {
  std::vector<ExprId> partners;
  for (auto& entry : processes_) {
    Instance& receiver = entry.second;
    if (receiver.slot.pid == self.slot.pid) continue;
    const ExprId waits = is_where(receiver, [&](const Point& point) {
      std::vector<ExprId> receives;
      for (const StepId step : point.steps()) receives.push_back(accepts(receiver, step, offered));
      return build_.any(receives);
    });
    partners.push_back(build_.all({waits, provided(receiver)}));
  }
  return build_.any(partners);
}

}  // namespace trawl::promela
