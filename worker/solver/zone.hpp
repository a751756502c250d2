#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace trawl {

/// An upper limit on a difference: twice the number, plus one unless it is strict. Tighter is smaller.
using Limit = std::int64_t;
inline constexpr Limit no_limit = INT64_MAX;
constexpr Limit at_most(std::int64_t number) { return 2 * number + 1; }
constexpr Limit below(std::int64_t number) { return 2 * number; }
constexpr std::int64_t number_of(Limit limit) { return limit >> 1; }
constexpr bool is_strict(Limit limit) { return (limit & 1) == 0; }
constexpr Limit chain(Limit a, Limit b) {
  return a == no_limit || b == no_limit ? no_limit : a + b - ((a | b) & 1);
}

/// The greatest constants that a clock must exceed (`lower`) and stay under (`upper`) in guards to come.
struct ClockBound {
  static constexpr std::int64_t never = -1;
  /// The clock is read in other ways, so that every value of it counts.
  static constexpr std::int64_t any = INT64_MAX / 4;

  std::int64_t lower = never;
  std::int64_t upper = never;
  bool operator==(const ClockBound&) const = default;
};

/// A difference-bound matrix. Point 0 is the origin. Numbers stay within `max_number`, so no sum overflows.
class Zone {
 public:
  static constexpr std::int64_t max_number = std::int64_t{1} << 48;
  static constexpr std::uint32_t max_points = 128;

  /// With no limits.
  explicit Zone(std::uint32_t points);

  [[nodiscard]] std::uint32_t points() const { return points_; }
  /// The limit on point `i` minus point `j`.
  Limit& at(std::uint32_t i, std::uint32_t j) { return limits_[i * points_ + j]; }
  [[nodiscard]] Limit at(std::uint32_t i, std::uint32_t j) const { return limits_[i * points_ + j]; }
  void tighten(std::uint32_t i, std::uint32_t j, Limit limit) {
    if (limit < at(i, j)) at(i, j) = limit;
  }

  /// Makes every limit as tight as the others imply. False if the zone is empty. What follows needs this.
  [[nodiscard]] bool close();

  [[nodiscard]] bool includes(const Zone& other) const;

  /// Adds values from which no more can be done than from one in the zone: the extrapolation Extra+ of
  /// Behrmann, Bouyer, Larsen and Pelánek. `bounds` has an entry for each point. With `keep_deadlines`, a
  /// clock that has not passed its upper bound keeps its own limit. For `whole` points no limit is strict.
  void widen(std::span<const ClockBound> bounds, bool keep_deadlines, bool whole);

  /// The first point at a fixed distance from `i`, which may be `i` itself.
  [[nodiscard]] std::uint32_t leader(std::uint32_t i) const;

  /// Whether the limit on `i` minus `j` does not follow by way of a third of the `leaders`.
  [[nodiscard]] bool essential(std::uint32_t i, std::uint32_t j,
                               std::span<const std::uint32_t> leaders) const;

 private:
  std::uint32_t points_;
  std::vector<Limit> limits_;
};

}  // namespace trawl
