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
  /// Lets the reductions of a temporal property go further, at the price that a finding may not replay: see
  /// `is_abridged`.
  bool abridge = false;
};

/// The model that a search for `goal` runs. Any site that it reports violates the goal, and so does a cycle
/// through `Model::recurrence` if that is set. Throws InputError if a formula is too large.
///
/// The result depends on nothing but the arguments. Ids of variables, transitions and sites are those of
/// `model`, and those that a product adds are the same whatever `reduce` and `keep_depths` are. A reduced
/// step fires the transitions of one or more steps of the model prepared without `reduce`, where it can be
/// replayed.
Model prepare(Model model, const Goal& goal);

/// Whether `Goal::abridge` took effect. The claim then sees fewer repeats of a state than a replay shows it,
/// and may stand for a never claim that accepts less, with sites of its own. A search that finds nothing
/// still proves the goal, but a finding that does not replay calls for another search, without `abridge`.
bool is_abridged(const Model& prepared);

}  // namespace trawl
