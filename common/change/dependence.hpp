#pragma once

#include <cstdint>
#include <vector>

#include "common/model/model.hpp"

namespace trawl {

enum class Dependence : std::uint8_t {
  data,           ///< One may read a value that the other stored.
  control,        ///< Taking the other, and not a sibling of it, decides that the one's source is reached.
  communication,  ///< The other sends what the one receives.
};

/// A transition that is linked to a changed one by a chain of dependences.
struct Dependent {
  TransitionId transition;
  /// True if the change affects it, false if it affects the change.
  bool affected = true;
  /// Its neighbour in the chain, and how the two are linked. `none` stands for initialisation or for a
  /// transition that is gone.
  TransitionId through = none<TransitionId>;
  Dependence kind = Dependence::data;
};

/// The transitions that affect one of `changed`, and those that are affected by one or that read one of
/// `changed_variables`, each once and without `changed` themselves.
std::vector<Dependent> dependents(const Model& model, const std::vector<TransitionId>& changed,
                                  const std::vector<VarId>& changed_variables = {});

}  // namespace trawl
