#pragma once

#include <string>
#include <vector>

#include "common/change/dependence.hpp"

namespace trawl {

/// What an edit did to a model. Transitions are those of the new version, except in `removed`.
struct Comparison {
  std::vector<TransitionId> added;
  std::vector<TransitionId> removed;
  std::vector<TransitionId> edited;
  /// Unchanged transitions that affect a changed one, or are affected by one.
  std::vector<Dependent> dependent;
  /// By transition of the new version: the same one in the old, or `none`.
  std::vector<TransitionId> former;

  /// Changes outside transitions, ready to print: "variable x is added".
  std::vector<std::string> others;
  /// One of those may bear on any transition.
  bool pervasive = false;

  [[nodiscard]] bool same() const {
    return added.empty() && removed.empty() && edited.empty() && others.empty();
  }
  /// By transition of the new version: whether it is added, edited or dependent.
  [[nodiscard]] std::vector<bool> touched() const;
};

/// Gives the machines of `old_model`, and their variables, the names that they have in `new_model`, where a
/// name holds no more than the type and a number that follows from the order in the file.
void adopt_instance_names(Model& old_model, const Model& new_model);

/// Compares two imported models by names and code, never by positions or the order of alternatives.
Comparison compare_models(const Model& old_model, const Model& new_model);

}  // namespace trawl
