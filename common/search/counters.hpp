#pragma once

#include "common/search/results.hpp"

namespace trawl {

/// Zero if nothing has counted under `name`.
inline std::uint64_t count_of(const Counters& counters, const std::string& name) {
  const auto found = counters.find(name);
  return found == counters.end() ? 0 : found->second;
}

}  // namespace trawl
