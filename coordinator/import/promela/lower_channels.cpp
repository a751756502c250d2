#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/promela/lowering.hpp"

namespace trawl::promela {
namespace {

constexpr const char* no_channel = "this channel was never created, or its process has ended";

}  // namespace

const Lowering::Channel& Lowering::channel(Instance& self, ExpressionId id) {
  if (const auto known = self.channels.find(id); known != self.channels.end()) return known->second;
  const Expression& variable = program_[id];
  const bool fixed =
      variable.kind == Expression::Kind::variable && program_[variable.leaf].is_fixed_channel();
  Channel result{.number = value(self, id)};
  for (const LeafId origin : flow_.origins(id)) {
    for (Queue* queue : queues_by_origin_[origin]) {
      const bool surely_exists = queue->owner == &globals_ || queue->owner == &self;
      if (fixed) {
        if (surely_exists)
          result.targets.push_back({queue, build_.boolean(true), cell(self, variable, true)});
        continue;
      }
      if (!surely_exists && queue->owner->slot.pid == self.slot.pid && &self != &globals_) continue;
      const ExprId applies = build_.all({between(result.number, queue->first, queue->count),
                                         surely_exists ? build_.boolean(true) : is_running(*queue->owner)});
      if (build_.constant_value(applies) == 0) continue;
      const ExprId index =
          queue->count == 1 ? build_.constant(0) : plus(result.number, -std::int64_t{queue->first});
      result.targets.push_back({queue, applies, index});
    }
  }
  return self.channels[id] = std::move(result);
}

ExprId Lowering::for_targets(const Channel& channel,
                             const std::function<ExprId(const Channel::Target&)>& each) {
  ExprId result = faulty(no_channel);
  for (const Channel::Target& target : channel.targets)
    result = build_.conditional(target.applies, each(target), result);
  return result;
}

ExprId Lowering::channel_question(Instance& self, const Expression& question) {
  port_of(question.operands[0], false);
  const Channel& subject = channel(self, question.operands[0]);
  build_.at(question.position);
  return for_targets(subject, [&](const Channel::Target& target) {
    const ChannelType& type = *target.queue->type;
    const auto patterns = std::span(question.operands).subspan(1);
    build_.at(question.position);
    if (question.kind != Expression::Kind::poll) {
      if (type.capacity == 0) return build_.binary(Op::multiply, target.cell, build_.constant(0));
      return question.kind == Expression::Kind::length ? length(target) : build_.negation(has_room(target));
    }
    if (type.capacity == 0) return faulty("a rendezvous channel cannot be polled");
    if (patterns.size() > type.fields.size()) return faulty("this channel's messages have fewer fields");
    return has_message(self, target, patterns, question.anywhere);
  });
}

ExprId Lowering::length(const Channel::Target& target) {
  const bool is_array = !model_.variables[target.queue->length].dimensions.empty();
  return build_.load(target.queue->length, is_array ? target.cell : none<ExprId>);
}

ExprId Lowering::has_room(const Channel::Target& target) {
  return build_.binary(Op::less, length(target), build_.constant(target.queue->type->capacity));
}

ExprId Lowering::slot_index(const Channel::Target& target, ExprId slot) {
  const std::uint32_t capacity = target.queue->type->capacity;
  const ExprId first = build_.binary(Op::multiply, target.cell, build_.constant(capacity));
  return capacity == 1 ? first : build_.binary(Op::add, first, slot);
}

std::vector<ExprId> Lowering::message(const Channel::Target& target, ExprId slot) {
  std::vector<ExprId> fields;
  fields.reserve(target.queue->fields.size());
  for (const VarId field : target.queue->fields)
    fields.push_back(build_.load(field, slot_index(target, slot)));
  return fields;
}

ExprId Lowering::matches(Instance& self, std::span<const ExpressionId> patterns,
                         const std::vector<ExprId>& message) {
  std::vector<ExprId> tests;
  for (std::size_t i = 0; i < std::min(patterns.size(), message.size()); ++i) {
    const Expression& pattern = program_[patterns[i]];
    if (pattern.kind != Expression::Kind::match) continue;
    tests.push_back(build_.binary(Op::equal, message[i], value(self, pattern.operands[0])));
  }
  return build_.all(tests);
}

ExprId Lowering::has_message(Instance& self, const Channel::Target& target,
                             std::span<const ExpressionId> patterns, bool anywhere) {
  std::vector<ExprId> slots;
  for (std::uint32_t i = 0; i < (anywhere ? target.queue->type->capacity : 1); ++i) {
    const ExprId filled = build_.binary(Op::less, build_.constant(i), length(target));
    slots.push_back(build_.all({filled, matches(self, patterns, message(target, build_.constant(i)))}));
  }
  return build_.any(slots);
}

// A receive never starts a rendezvous: it runs as part of the send.
Lowering::Move Lowering::communication(Instance& self, StepId step) {
  const Statement& statement = *statement_at(self, step);
  const LeafId port = port_of(statement.subject, !statement.copies);
  if (port != none<LeafId>) return port_transfer(self, step, port);
  const Channel& subject = channel(self, statement.subject);
  const StmtId fire = build_.fire(self.transitions[step]);
  const auto failing = [&](const char* cause) {
    build_.at(statement.position);
    return build_.sequence({fire, fault(cause)});
  };

  // Rendezvous channels of one type need only one handshake between them, and buffered ones one continuation.
  std::vector<std::pair<const ChannelType*, std::vector<ExprId>>> meetings;
  std::vector<ExprId> buffered;
  StmtId operation = failing(no_channel);
  for (const Channel::Target& target : subject.targets) {
    const ChannelType* type = target.queue->type;
    if (type->capacity > 0) {
      buffered.push_back(target.applies);
      operation =
          build_.branch(target.applies, queue_operation(self, step, target, subject.number), operation);
      continue;
    }
    auto same = std::ranges::find_if(meetings, [&](const auto& each) { return *each.first == *type; });
    if (same == meetings.end()) same = meetings.insert(same, {type, {}});
    same->second.push_back(target.applies);
  }

  StmtId body = buffered.empty() ? operation : build_.sequence({operation, after(self, step)});
  for (const auto& [type, applies] : meetings) {
    StmtId meeting = build_.sequence({evaluated(subject.number), build_.fail()});
    if (statement.copies) meeting = failing("a rendezvous channel cannot be polled");
    if (statement.kind == Statement::Kind::send) {
      const bool in_d_step = self.automaton->steps[step].d_step != none<VertexId>;
      meeting =
          in_d_step ? failing("a d_step cannot send to a rendezvous channel") : handshake(self, step, *type);
    }
    body = build_.branch(build_.any(applies), meeting, body);
  }
  return {build_.boolean(true), body, true};
}

// `none` if the count is right.
StmtId Lowering::wrong_field_count(const Statement& statement, const ChannelType& type) {
  if (statement.arguments.size() == type.fields.size()) return none<StmtId>;
  build_.at(statement.position);
  return fault(fmt::format("this channel's messages have {} fields, not {}", type.fields.size(),
                           statement.arguments.size()));
}

// Shows a send or a receive in traces, and to the model's `trace` and `notrace` blocks.
StmtId Lowering::announce(Instance& self, const Statement& statement, const Offer& offer) {
  const auto [event, added] = events_.try_emplace({self.machine, statement.kind, offer.origins});
  if (added) {
    std::vector<EnumId> enumerations{channel_names_};
    for (const Scalar field : offer.type->fields) enumerations.push_back(enumeration(field));
    const EventKind kind = statement.kind == Statement::Kind::send ? EventKind::send : EventKind::receive;
    const std::string name = offer.origins.size() == 1 ? program_[*offer.origins.begin()].name : "channel[]";
    event->second = model_.events.add({kind, name, self.machine, std::move(enumerations)});
  }
  std::vector<ExprId> shown{offer.number};
  shown.insert(shown.end(), offer.values.begin(), offer.values.end());
  std::vector<StmtId> steps{build_.observe(event->second, std::move(shown))};
  for (Instance& trace : traces_) steps.push_back(monitor(trace, statement.kind, offer));
  return build_.sequence(steps);
}

// Copies the values that could change or fault to scratch variables.
std::vector<ExprId> Lowering::kept(const std::vector<ExprId>& message, std::vector<StmtId>& steps) {
  std::vector<ExprId> copies;
  for (const ExprId field : message) {
    if (build_.constant_value(field)) {
      copies.push_back(field);
      continue;
    }
    const bool is_byte = Range{0, 255}.contains(build_.bounds().range(field));
    const VarId copy =
        scratch(fmt::format("field {}", copies.size()), Range::of_bits(is_byte ? 8 : 32, !is_byte));
    steps.push_back(build_.assign(copy, field));
    copies.push_back(build_.load(copy));
  }
  return copies;
}

}  // namespace trawl::promela
