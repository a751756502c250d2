#pragma once

#include <optional>

#include "common/model/model.hpp"
#include "worker/trace/trace.hpp"

namespace trawl {

/// An exact trace of the unreduced `model` along `outline`, which has replayed with constants for all inputs.
/// Empty if none was found, as for a symbolic cycle that is not shown to repeat for ever.
std::optional<Trace> confirm_outline(const Model& model, const Trace& outline);

}  // namespace trawl
