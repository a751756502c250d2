#pragma once

#include <vector>

#include "common/term/terms.hpp"
#include "worker/eval/context.hpp"

namespace trawl::conformance {

/// A remainder or a product of unknowns cannot be projected, so it would grow with each event of a log. This
/// gives the different states that `state` stands for as those unknowns take each of their values; their
/// paths may be unsatisfiable. It gives none if there is no such cell, or too many values or states.
std::vector<Context> cases_of(Terms& terms, const Context& state);

}  // namespace trawl::conformance
