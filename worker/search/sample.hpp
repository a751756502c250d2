#pragma once

#include <cstdint>
#include <vector>

#include "common/model/model.hpp"

namespace trawl {

/// The keys of the `outgrown` sites that a few milliseconds of a concrete model's behaviour reach. Most
/// models start their processes early, and finding that here is much cheaper than restarting a stored search.
std::vector<std::uint32_t> sample_outgrowth(const Model& model, bool native);

}  // namespace trawl
