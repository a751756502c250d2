#pragma once

#include <map>
#include <set>

#include "coordinator/import/statechart/expressions.hpp"
#include "coordinator/import/statechart/post.hpp"

namespace trawl::statechart {

/// Lowers the actions of one chart.
class Actions {
 public:
  Actions(Emitter& out, Data& data, Timers& timers, Post& post, Expressions& expressions, std::size_t chart)
      : out_(out), data_(data), timers_(timers), post_(post), expressions_(expressions), chart_(chart) {}

  /// Each block of the chart is lowered once.
  StmtId block(const Block& block);
  StmtId action(const Action& action);
  StmtId assertion(const Expression& condition);
  /// Empty if it is opaque, or no number.
  std::optional<ExprId> delay(const Expression& expression);

 private:
  StmtId assign(const Action& action);
  StmtId store(const Expression& target, const std::optional<Value>& value, Position position);
  StmtId branch(const Action& action);
  StmtId loop(const Action& action);
  StmtId each(const Action& action);
  StmtId send(Action action);
  StmtId receive(const Action& action);
  StmtId call(const Action& action);
  StmtId opaque(Position position, const std::string& text);
  [[nodiscard]] bool opaque_code_matters() const;
  [[nodiscard]] Expression source_of(const Action& assignment) const;
  VarId abandoned();
  StmtId unless_abandoned(StmtId rest);

  Emitter& out_;
  Data& data_;
  Timers& timers_;
  Post& post_;
  Expressions& expressions_;
  std::size_t chart_;
  std::map<const Block*, StmtId> blocks_;
  std::set<const Block*> open_;
  VarId abandoned_ = none<VarId>;
};

}  // namespace trawl::statechart
