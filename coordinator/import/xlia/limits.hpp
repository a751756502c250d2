#pragma once

#include <cstdint>
#include <string>

#include "common/source/sources.hpp"

namespace trawl::xlia {

inline constexpr std::uint32_t max_syntax_nesting = 200;
/// Of routines, macros, pseudo-states and expressions, once they are expanded into one another.
inline constexpr std::uint32_t max_expanded_nesting = 1000;
inline constexpr std::uint32_t max_number_digits = 4096;
inline constexpr std::uint32_t max_units = 200'000;
inline constexpr std::uint64_t max_cells = 1U << 20;
inline constexpr std::uint64_t max_expansions = 4'000'000;

/// One level of recursion, for as long as it lives. Input that nests too deeply is refused.
class Nesting {
 public:
  Nesting(std::uint32_t& depth, std::uint32_t limit, const Sources& sources, Position position)
      : depth_(&depth) {
    if (depth >= limit) sources.fail(position, "nested more than " + std::to_string(limit) + " levels deep");
    ++depth;
  }
  ~Nesting() { --*depth_; }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;

 private:
  std::uint32_t* depth_;
};

}  // namespace trawl::xlia
