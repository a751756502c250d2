#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "coordinator/import/statechart/data.hpp"

namespace trawl::statechart {

/// A condition, and what must run before it is read: the free choices for its opaque parts.
struct Guard {
  StmtId prelude;
  ExprId condition;
};

/// Lowers the expressions of one chart.
class Expressions {
 public:
  /// Gives the value of a call that asks about states or actions, such as `In('s')`.
  using Observer = std::function<std::optional<ExprId>(const Expression& call)>;

  Expressions(Emitter& out, Data& data, std::size_t chart, Observer observer)
      : out_(out), data_(data), chart_(chart), observer_(std::move(observer)) {}

  /// Empty if it is opaque.
  std::optional<Value> value(const Expression& expression);
  /// Likewise, as a truth value.
  std::optional<ExprId> truth(const Expression& expression);
  /// If `shared`, opaque parts with equal texts agree with those of other guards until `forget_guesses`.
  Guard guard(const Expression& expression, bool shared);
  StmtId forget_guesses();
  /// Whether an opaque expression may do more than give a value: change data, or raise an error that counts.
  [[nodiscard]] bool may_act(const Expression& expression) const;

  /// The items of a list, an array or a structure; else the expression itself.
  std::vector<Expression> items(const Expression& expression);
  /// A parameter without a declared type takes that of what it meets.
  void suggest(const Expression& expression, Type::Kind kind);

  /// The parameters that were read since the last call.
  std::set<std::string> take_parameters() { return std::exchange(parameters_, {}); }
  /// The texts that `_event.name` is compared with.
  [[nodiscard]] const std::set<std::string>& event_names() const { return event_names_; }
  /// The first name that the last opaque expression failed on, if any.
  [[nodiscard]] const std::string& culprit() const { return culprit_; }

 private:
  Value plain(ExprId expr);
  std::optional<Value> by_form(const Expression& expression);
  /// The truth of `expression`, whose value is `known`.
  std::optional<ExprId> tested(const Expression& expression, const std::optional<Value>& known);
  std::optional<Value> connective(const Expression& expression);
  std::optional<Value> named(const Expression& expression);
  std::optional<Value> datum(const Slot& slot, ExprId index);
  std::optional<Value> item(const Expression& expression);
  std::optional<Value> unary(const Expression& expression);
  std::optional<Value> chain(const Expression& expression);
  std::optional<Value> combine(const std::string& op, const Value& left, const Value& right);
  std::optional<Value> compare(const std::string& op, Value left, Value right);
  std::optional<Value> conditional(const Expression& expression);
  std::optional<Value> call(const Expression& expression);
  std::optional<Value> function(const std::string& name, const std::vector<Value>& arguments);
  ExprId guessing(const Expression& expression, bool shared, std::vector<StmtId>& prelude);
  ExprId guess(const Expression& expression, bool shared, std::vector<StmtId>& prelude);

  Emitter& out_;
  Data& data_;
  std::size_t chart_;
  Observer observer_;
  std::map<std::string, VarId> guesses_;
  std::set<std::string> parameters_;
  std::set<std::string> event_names_;
  std::string culprit_;
  /// A datum that is not tracked was read.
  bool blind_ = false;
  std::set<std::string> expanding_;
  std::map<std::string, std::optional<Value>> expanded_;
};

}  // namespace trawl::statechart
