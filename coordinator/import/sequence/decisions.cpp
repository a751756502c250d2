#include "coordinator/import/sequence/decisions.hpp"

#include <fmt/core.h>

namespace trawl::sequence {

VarId add_counter(Model& model, std::string name, std::int64_t low, std::int64_t high, Position position,
                  Role role) {
  return model.variables.add({.name = fmt::format("{} {}", name, model.variables.size()),
                              .range = {low, high},
                              .role = role,
                              .position = position});
}

StmtId increase(Builder& builder, VarId counter, std::int64_t amount) {
  return builder.assign(counter, builder.binary(Op::add, builder.load(counter), builder.constant(amount)));
}

ExprId has_value(Builder& builder, VarId variable, std::int64_t value) {
  return builder.binary(Op::equal, builder.load(variable), builder.constant(value));
}

Decisions::Decisions(Builder& builder, const Flow& flow)
    : b_(builder), flow_(flow), logs_(flow.choices.size()) {
  Model& model = builder.model();
  for (const Node& node : flow.nodes) {
    if (node.kind != Node::Kind::choice && node.kind != Node::Kind::loop) continue;
    const Choice& choice = flow.choices[node.what];
    Log& log = logs_[node.what];
    if (choice.lifelines.size() < 2 || log.entries != none<VarId>) continue;
    log.entries =
        add_counter(model, "decisions", 0, (std::int64_t{1} << node.next.size()) - 1, choice.position);
    if (choice.room > 1) {
      model.variables[log.entries].name += "[]";
      model.variables[log.entries].dimensions = {choice.room};
    }
    for (const Index lifeline : choice.lifelines)
      log.unread[lifeline] = add_counter(model, "unread", 0, choice.room, choice.position);
  }
}

ExprId Decisions::cell(const Log& log, ExprId index) {
  return b_.model().variables[log.entries].dimensions.empty() ? none<ExprId> : index;
}

ExprId Decisions::oldest_unread(const Log& log, Index lifeline) {
  return cell(log, b_.binary(Op::subtract, b_.load(log.unread.at(lifeline)), b_.constant(1)));
}

StmtId Decisions::take(Index choice, Index lifeline, std::int64_t options) {
  const Log& log = logs_[choice];
  if (log.unread.empty()) return b_.skip();
  return b_.branch(has_value(b_, log.unread.at(lifeline), 0),
                   write(log, flow_.choices[choice].room, lifeline, options), read(log, lifeline, options));
}

StmtId Decisions::read(const Log& log, Index lifeline, std::int64_t options) {
  const VarId own = log.unread.at(lifeline);
  const ExprId index = oldest_unread(log, lifeline);
  const ExprId left = b_.binary(Op::bit_and, b_.load(log.entries, index), b_.constant(options));
  std::vector<ExprId> passed;
  for (const auto& [other, unread] : log.unread) {
    if (other != lifeline) passed.push_back(b_.binary(Op::less, b_.load(unread), b_.load(own)));
  }
  return b_.sequence({b_.assume(b_.binary(Op::not_equal, left, b_.constant(0))),
                      b_.assign(log.entries, index, b_.conditional(b_.all(passed), b_.constant(0), left)),
                      increase(b_, own, -1)});
}

StmtId Decisions::write(const Log& log, std::uint32_t room, Index lifeline, std::int64_t options) {
  std::vector<StmtId> steps;
  for (const auto& [other, unread] : log.unread) {
    if (other == lifeline) continue;
    steps.push_back(b_.assume(b_.binary(Op::less, b_.load(unread), b_.constant(room))));
    steps.push_back(increase(b_, unread, 1));
  }
  for (std::uint32_t i = room - 1; i > 0; --i)
    steps.push_back(b_.assign(log.entries, b_.constant(i), b_.load(log.entries, b_.constant(i - 1))));
  steps.push_back(b_.assign(log.entries, cell(log, b_.constant(0)), b_.constant(options)));
  return b_.sequence(steps);
}

ExprId Decisions::is_decided(Index choice, Index lifeline, std::int64_t options) {
  const Log& log = logs_[choice];
  if (log.unread.empty()) return b_.boolean(false);
  const ExprId open = b_.load(log.entries, oldest_unread(log, lifeline));
  return b_.all({b_.negation(has_value(b_, log.unread.at(lifeline), 0)),
                 b_.binary(Op::equal, b_.binary(Op::bit_and, open, b_.constant(options)), open)});
}

ExprId Decisions::is_cramped() {
  std::vector<ExprId> full;
  for (Index choice = 0; choice < logs_.size(); ++choice) {
    if (!flow_.choices[choice].cramped) continue;
    for (const auto& [lifeline, unread] : logs_[choice].unread)
      full.push_back(has_value(b_, unread, flow_.choices[choice].room));
  }
  return b_.any(full);
}

}  // namespace trawl::sequence
