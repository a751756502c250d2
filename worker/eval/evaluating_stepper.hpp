#pragma once

#include <memory>

#include "common/model/model.hpp"
#include "common/node/merge.hpp"
#include "worker/search/stepper.hpp"

namespace trawl {

/// A stepper for any model, concrete or symbolic, that starts at once. The model must outlive it, unchanged.
/// Symbolic nodes can only be read by a stepper with the same `merge`.
std::unique_ptr<Stepper> make_evaluating_stepper(const Model& model, Merge merge);

}  // namespace trawl
