#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace trawl::lsc {

inline constexpr std::int64_t max_instance = 1'000'000'000'000'000'000;

/// A set of instance numbers, which are natural numbers, as a sorted and merged list of intervals.
class Instances {
 public:
  Instances() = default;
  static Instances from(std::int64_t first);
  /// `last` is included.
  static Instances between(std::int64_t first, std::int64_t last);
  static Instances only(std::int64_t number) { return between(number, number); }

  [[nodiscard]] bool empty() const { return edges_.empty(); }
  [[nodiscard]] bool contains(std::int64_t number) const;
  /// Empty if it is unbounded.
  [[nodiscard]] std::optional<std::int64_t> size() const;
  /// The first number of each interval and the first after it, in turn. The last interval may have no end.
  [[nodiscard]] const std::vector<std::int64_t>& edges() const { return edges_; }

  Instances operator~() const;
  Instances operator&(const Instances& other) const;
  Instances operator|(const Instances& other) const { return ~(~*this & ~other); }
  bool operator==(const Instances&) const = default;

  /// "1..3,5,8..".
  [[nodiscard]] std::string text() const;

 private:
  std::vector<std::int64_t> edges_;
};

}  // namespace trawl::lsc
