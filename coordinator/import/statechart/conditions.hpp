#pragma once

#include <deque>
#include <optional>

#include "coordinator/import/statechart/expressions.hpp"
#include "coordinator/import/statechart/places.hpp"

namespace trawl::statechart {

/// The formulas, invariants and predicates of the options.
class Conditions {
 public:
  /// Lowers them. That comes before the steps, which have to note each action that they name.
  Conditions(Emitter& out, Data& data, std::deque<Places>& places);

  /// Refuses a name that means nothing. Only the last round of the lowering can tell.
  void check() const;

 private:
  ExprId condition(Expression expression);
  void qualify(Expression& expression);
  std::optional<ExprId> observation(const Expression& call);
  ExprId state_test(const std::string& test, const std::string& name, Position position);
  ExprId fired(const std::string& name, Position position);
  ExprId used(const std::string& direction, const std::string& name, Position position);

  Emitter& out_;
  Data& data_;
  std::deque<Places>& places_;
  Expressions expressions_;
  std::vector<std::pair<Position, std::string>> complaints_;
  /// Each is a direction, the names that would do, and where it is written.
  std::vector<std::tuple<std::string, std::set<std::string>, Position>> exchanges_;
};

}  // namespace trawl::statechart
