#include "coordinator/import/promela/channel_flow.hpp"

#include <algorithm>

namespace trawl::promela {

ChannelFlow::ChannelFlow(const Program& program) : program_(&program) {
  for (const LeafId id : program.leaves.ids()) {
    if (program[id].type.kind == Scalar::Kind::channel) variables_[id];
    if (!program[id].channel) continue;
    variables_[id] = {id};
    all_.insert(id);
  }
  do {
    grew_ = false;
    for (auto& [leaf, held] : variables_) {
      for (const ExpressionId value : program[leaf].initial) grow(held, origins(value));
    }
    for (const Statement& statement : program.statements) follow(statement);
  } while (grew_);
}

ChannelFlow::Origins ChannelFlow::origins(ExpressionId value) const {
  const Expression& expression = (*program_)[value];
  if (expression.kind == Expression::Kind::constant && expression.value == 0) return {};
  if (expression.kind == Expression::Kind::remote) return origins(expression.operands[0]);
  if (expression.kind == Expression::Kind::conditional) {
    Origins either = origins(expression.operands[1]);
    either.merge(origins(expression.operands[2]));
    return either;
  }
  // A number that was not a `chan` all along can name any channel.
  const auto held = variables_.find(expression.leaf);
  return held == variables_.end() ? all_ : held->second;
}

bool ChannelFlow::may_meet(StatementId id, Statement::Kind kind) const {
  return id != none<StatementId> && (*program_)[id].kind == kind &&
         std::ranges::any_of(origins((*program_)[id].subject),
                             [&](LeafId origin) { return (*program_)[origin].channel->capacity == 0; });
}

void ChannelFlow::follow(const Statement& statement) {
  const std::vector<ExpressionId>& arguments = statement.arguments;
  if (statement.kind == Statement::Kind::assign) store(statement.subject, origins(arguments[0]));
  if (statement.kind == Statement::Kind::run) {
    if (statement.subject != none<ExpressionId>) store(statement.subject, all_);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      store((*program_)[statement.process].parameters[i], origins(arguments[i]));
    }
  }
  if (statement.kind != Statement::Kind::send && statement.kind != Statement::Kind::receive) return;
  if ((*program_)[statement.owner].kind != Process::Kind::proctype) return;
  for (const LeafId channel : origins(statement.subject)) {
    const std::vector<Scalar>& fields = (*program_)[channel].channel->fields;
    for (std::size_t i = 0; i < std::min(arguments.size(), fields.size()); ++i) {
      const bool carries_channels = fields[i].kind == Scalar::Kind::channel;
      if (statement.kind == Statement::Kind::receive) {
        store(arguments[i], carries_channels ? fields_[{channel, i}] : all_);
      } else if (carries_channels) {
        grow(fields_[{channel, i}], origins(arguments[i]));
      }
    }
  }
}

void ChannelFlow::store(ExpressionId target, const Origins& origins) {
  const auto held = variables_.find((*program_)[target].leaf);
  if (held != variables_.end()) grow(held->second, origins);
}

void ChannelFlow::grow(Origins& set, const Origins& more) {
  for (const LeafId origin : more) grew_ |= set.insert(origin).second;
}

}  // namespace trawl::promela
