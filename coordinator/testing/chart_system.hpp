#pragma once

#include <set>

#include "common/model/model.hpp"

namespace trawl::testing {

/// Makes the model of Live Sequence Charts that of a system under test: only legal play-out is left, and
/// `Time` is a clock. Returns the machines that are not external.
std::set<MachineId> as_chart_system(Model& model);

}  // namespace trawl::testing
