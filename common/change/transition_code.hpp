#pragma once

#include <set>
#include <vector>

#include "common/model/model.hpp"

namespace trawl {

/// The part of a model's statements that belongs to one transition. None of them fires a transition.
struct TransitionCode {
  /// Conditions that hold on the way to its `fire`.
  std::set<ExprId> guards;
  /// What its location runs before it.
  std::set<StmtId> prelude;
  /// What follows each `fire` of it, up to the next transition.
  std::set<std::vector<StmtId>> bodies;
};

/// By transition.
std::vector<TransitionCode> transition_code(const Model& model);

/// Whether its machine is drawn with named states. If not, it is a statement, and its label is its text.
bool is_drawn(const Model& model, const Transition& transition);

}  // namespace trawl
