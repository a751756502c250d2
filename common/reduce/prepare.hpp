#pragma once

#include <cstdint>

#include "common/model/model.hpp"

namespace trawl {

/// What one search decides, and what else it relies on. `Model::predicates` are always observed.
struct Goal {
  enum class Kind : std::uint8_t {
    nothing,     ///< Exploration. The sites of `safety` are still reported.
    safety,      ///< Assertions, deadlocks, run-time errors and trace monitors.
    assertions,  ///< Assertions, and the run-time errors that could hide one.
    property,    ///< `Model::properties[property]`, with assertions and run-time errors.
  };
  Kind kind = Kind::safety;
  std::uint32_t property = 0;
  /// Only runs count on which every machine that stays enabled moves.
  bool fair = false;
  bool reduce = true;
  /// Every node must keep its distance from the start, as a depth bound or a shortest trace needs.
  bool keep_depths = false;
};

/// The model that a search for `goal` runs. Any site that it reports violates the goal, and so does a cycle
/// through `Model::recurrence` if that is set. Throws InputError if a formula is too large.
///
/// The result depends on nothing but the arguments. Ids of variables, transitions and sites are those of
/// `model`, and those that a product adds are the same whatever `reduce` and `keep_depths` are. A reduced
/// step fires the transitions of one or more steps of the model prepared without `reduce`, where it can be
/// replayed.
Model prepare(Model model, const Goal& goal);

}  // namespace trawl
