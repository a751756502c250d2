#include "worker/solver/zone.hpp"

#include <algorithm>
#include <cassert>

namespace trawl {

Zone::Zone(std::uint32_t points) : points_(points), limits_(std::size_t{points} * points, no_limit) {
  for (std::uint32_t i = 0; i < points_; ++i) at(i, i) = at_most(0);
}

bool Zone::close() {
  const std::uint32_t size = points_;
  for (std::uint32_t via = 0; via < size; ++via) {
    const Limit* from_via = &at(via, 0);
    for (std::uint32_t i = 0; i < size; ++i) {
      Limit* row = &at(i, 0);
      const Limit to_via = row[via];
      if (to_via == no_limit || i == via) continue;
      for (std::uint32_t j = 0; j < size; ++j) row[j] = std::min(row[j], chain(to_via, from_via[j]));
      if (row[i] < at_most(0)) return false;
    }
  }
  return true;
}

bool Zone::includes(const Zone& other) const {
  return std::ranges::equal(limits_, other.limits_, std::ranges::greater_equal());
}

void Zone::widen(std::span<const ClockBound> bounds, bool keep_deadlines, bool whole) {
  // The rules hold for clocks that are not negative. Any other is left as it is.
  const auto bound = [&](std::uint32_t i) {
    return at(0, i) <= at_most(0) ? bounds[i] : ClockBound{ClockBound::any, ClockBound::any};
  };
  const auto past = [&](std::uint32_t i, std::int64_t number) { return at(0, i) < at_most(-number); };
  for (std::uint32_t i = 1; i < points_; ++i) {
    const ClockBound own = bound(i);
    for (std::uint32_t j = 0; j < points_; ++j) {
      if (j == i || (j == 0 && keep_deadlines && at(i, 0) <= at_most(own.upper))) continue;
      if (at(i, j) > at_most(own.lower) || past(i, own.lower) || (j != 0 && past(j, bound(j).upper))) {
        at(i, j) = no_limit;
      }
    }
  }
  for (std::uint32_t j = 1; j < points_; ++j) {
    const std::int64_t upper = bound(j).upper;
    if (past(j, upper)) at(0, j) = whole || upper == ClockBound::never ? at_most(-upper - 1) : below(-upper);
  }
  [[maybe_unused]] const bool inhabited = close();
  assert(inhabited);
}

std::uint32_t Zone::leader(std::uint32_t i) const {
  std::uint32_t first = 0;
  while (chain(at(i, first), at(first, i)) != at_most(0)) ++first;
  return first;
}

bool Zone::essential(std::uint32_t i, std::uint32_t j, std::span<const std::uint32_t> leaders) const {
  return i != j && at(i, j) != no_limit && std::ranges::none_of(leaders, [&](std::uint32_t via) {
           return via != i && via != j && chain(at(i, via), at(via, j)) <= at(i, j);
         });
}

}  // namespace trawl
