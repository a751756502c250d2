#include <fmt/core.h>

#include "coordinator/import/promela/lowering.hpp"

namespace trawl::promela {

// The port that `channel` names, or `none`. A port holds no messages, so only `transfers` can use it.
LeafId Lowering::port_of(ExpressionId channel, bool transfers) {
  if (program_.ports.empty()) return none<LeafId>;
  const Expression& variable = program_[channel];
  for (const LeafId origin : flow_.origins(channel)) {
    if (!program_.ports.contains(origin)) continue;
    const Leaf& port = program_[origin];
    if (transfers && variable.leaf == origin && port.is_fixed_channel() && port.dimensions.empty())
      return origin;
    model_.sources.fail(variable.position,
                        fmt::format("'{}' is a port: it must be a single channel, named directly in a "
                                    "send or a receive, and nothing may ask whether it is ready",
                                    port.name));
  }
  return none<LeafId>;
}

Lowering::Move Lowering::port_transfer(Instance& self, StepId step, LeafId port) {
  const Statement& statement = *statement_at(self, step);
  const std::vector<Scalar>& fields = program_[port].channel->fields;
  const bool sends = statement.kind == Statement::Kind::send;
  if (statement.arguments.size() != fields.size()) {
    model_.sources.fail(statement.position,
                        fmt::format("this port's messages have {} fields", fields.size()));
  }
  Event event{sends ? EventKind::output : EventKind::input, program_[port].name, self.machine};
  std::vector<StmtId> steps{build_.fire(self.transitions[step])};
  std::vector<ExprId> message;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].kind == Scalar::Kind::channel)
      model_.sources.fail(statement.position, "a port cannot carry a channel");
    const bool is_flag = fields[i].bits == 1 || program_[port].channel->widened;
    const VarId field = model_.variables.add({.name = fmt::format("field {}", i),
                                              .sort = is_flag ? Sort::boolean : Sort::integer,
                                              .range = is_flag ? Range{0, 1} : range_of(fields[i]),
                                              .role = Role::scratch});
    event.enumerations.push_back(is_flag ? none<EnumId> : enumeration(fields[i]));
    steps.push_back(sends ? build_.assign(field, truncate(value(self, statement.arguments[i]), fields[i]))
                          : build_.fresh(field));
    message.push_back(build_.load(field));
  }
  steps.push_back(build_.observe(model_.events.add(std::move(event)), message));
  if (!sends) steps.push_back(build_.assume(matches(self, statement.arguments, message)));
  for (std::size_t i = 0; i < fields.size() && !sends; ++i) {
    const Expression& pattern = program_[statement.arguments[i]];
    if (pattern.kind == Expression::Kind::variable) steps.push_back(store(self, self, pattern, message[i]));
  }
  steps.push_back(after(self, step));
  return {build_.boolean(true), build_.sequence(steps), true};
}

}  // namespace trawl::promela
