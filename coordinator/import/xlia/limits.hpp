#pragma once

#include <cstdint>

#include "common/source/limits.hpp"

namespace trawl::xlia {

inline constexpr std::uint32_t max_number_digits = 4096;
inline constexpr std::uint32_t max_units = 200'000;
inline constexpr std::uint64_t max_expansions = 4'000'000;

}  // namespace trawl::xlia
