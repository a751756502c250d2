#pragma once

#include "common/model/builder.hpp"
#include "common/temporal/claim.hpp"

namespace trawl {

/// Makes each step a move of the property's claim, then a step of the system. If the claim blocks, the path
/// is dropped. A run that ends repeats its last state, except for progress and invariants. Sets
/// `Model::recurrence` if the property needs cycles; with `fair`, only weakly fair cycles recur.
///
/// `property` is a row of the model, and has been through `make_claim`. Unless the model is `concrete`, a
/// node is split by which of its values can move.
void multiply(Builder& builder, Property& property, const ClaimTraits& traits, bool fair, bool concrete);

}  // namespace trawl
