#pragma once

#include <algorithm>
#include <cstdint>

namespace trawl {

/// A closed interval of integers. The extreme values of `std::int64_t` stand for "no bound".
struct Range {
  std::int64_t low = INT64_MIN;
  std::int64_t high = INT64_MAX;

  /// The values of an integer of 1 to 62 bits.
  static constexpr Range of_bits(int bits, bool is_signed) {
    const std::int64_t count = std::int64_t{1} << bits;
    return is_signed ? Range{-count / 2, count / 2 - 1} : Range{0, count - 1};
  }
  [[nodiscard]] constexpr bool bounded() const { return low != INT64_MIN && high != INT64_MAX; }
  [[nodiscard]] constexpr bool contains(std::int64_t value) const { return low <= value && value <= high; }
  [[nodiscard]] constexpr bool contains(Range other) const { return low <= other.low && other.high <= high; }
  [[nodiscard]] constexpr Range join(Range other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
  bool operator==(const Range&) const = default;
};

}  // namespace trawl
