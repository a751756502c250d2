#pragma once

#include <cstdint>

#include "common/model/model.hpp"

namespace trawl::testing {

/// A concrete pivot model that mixes every statement and operator of the native tier, faults included.
/// It has two predicates.
Model random_model(std::uint64_t seed);

}  // namespace trawl::testing
