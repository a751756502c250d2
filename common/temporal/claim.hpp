#pragma once

#include "common/model/builder.hpp"

namespace trawl {

/// What a product and the reductions must know of a property, besides its claim.
struct ClaimTraits {
  /// Whether an endless run can violate it, and not only a site.
  bool needs_cycles = false;
  /// Whether its verdict may change if a state of a run is repeated.
  bool counts_steps = false;
};

/// The `pass_accepting` statements that count for `property`, ascending. Formulas ignore those of the system.
std::vector<StmtId> accepting_marks(const Model& model, const Property& property);

/// Gives `property` an observer as its `claim`, and as its `condition` the one under which that accepts.
/// Throws InputError if its formula is too large.
ClaimTraits make_claim(Builder& builder, Property& property);

/// In place of `make_claim` for a claim that is written out: replaces it by its `stutter_closure`, if it has
/// one.
std::optional<ClaimTraits> close_claim(Builder& builder, Property& property);

}  // namespace trawl
