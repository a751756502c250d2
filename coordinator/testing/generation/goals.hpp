#pragma once

#include <string>
#include <vector>

#include "common/model/builder.hpp"
#include "coordinator/run/coverage.hpp"

namespace trawl::testing {

/// Something that a suite is to do. Every kind comes down to firing a transition: where the model has none
/// that says so, it is given one that the author did not write and that changes nothing.
struct TestGoal {
  /// "state", "transition", "pair", "boundary", "effect", "change" or "purpose".
  std::string kind;
  std::string text;
  Position position;
  /// Firing any of these meets it.
  std::vector<TransitionId> transitions;

  /// Tells a goal apart, whatever room the model was imported with and whichever other goals it has.
  using Name = std::tuple<std::string, std::string, Position>;
  [[nodiscard]] Name name() const { return {kind, text, position}; }
};

/// Collects goals. Those with equal kinds, texts and positions are one, as the instances of a machine may be.
class GoalList {
 public:
  GoalList(Builder& builder, CoverageScope scope) : builder_(builder), scope_(scope) {}

  [[nodiscard]] Builder& builder() const { return builder_; }
  [[nodiscard]] CoverageScope scope() const { return scope_; }
  std::vector<TestGoal> take() { return std::move(goals_); }

  void add(const std::string& kind, const std::string& text, Position position, TransitionId transition);
  /// Returns the statement that meets it.
  StmtId add(const std::string& kind, const std::string& text, Position position);

  /// "Machine.state", and "Machine.transition".
  [[nodiscard]] std::string name_of(MachineId machine, const std::string& part) const;
  [[nodiscard]] std::string name_of(TransitionId transition) const;
  /// Whether the author wrote it, and it is part of the system under test.
  [[nodiscard]] bool counts(TransitionId transition) const;

 private:
  Builder& builder_;
  CoverageScope scope_;
  std::vector<TestGoal> goals_;
  std::map<TestGoal::Name, std::size_t> places_;
};

void add_state_goals(GoalList& goals);
void add_transition_goals(GoalList& goals);
/// Each transition, followed by each that leaves the state that it enters, if that has at most `most` pairs.
void add_pair_goals(GoalList& goals, std::size_t most = SIZE_MAX);

/// For each statement that meets a boundary goal, the condition under which it runs.
using BoundaryConditions = std::map<StmtId, ExprId>;
/// Each comparison in a guard, with its sides as close as they can be. Must come before the other kinds.
BoundaryConditions add_boundary_goals(GoalList& goals);
/// Each write to a variable, followed by each output or boundary that reads what it wrote. Must come right
/// after the boundaries.
void add_effect_goals(GoalList& goals, const BoundaryConditions& boundaries);
/// A path through the waypoints. Returns the milestones for Hit-or-Jump.
std::vector<PredicateId> add_purpose_goal(GoalList& goals, const Route& route);

bool is_output(const Model& model, const Stmt& stmt);
/// Returns a new transition that fires with every output to the environment, or `none` if there is none.
TransitionId mark_outputs(Builder& builder);

}  // namespace trawl::testing
