#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "common/model/bounds.hpp"
#include "common/model/model.hpp"

namespace trawl {

/// One cell of a variable whose role is `clock`.
struct Clock {
  VarId variable;
  std::uint32_t cell;
  auto operator<=>(const Clock&) const = default;
};

/// The greatest constants that a clock is required to exceed (`lower`) and to stay under (`upper`): negative
/// if there is none, infinite if it is read in some other way. They are rounded up before use, and any
/// greater number would be right too, so they need not be exact.
struct Horizon {
  static constexpr double endless = std::numeric_limits<double>::infinity();
  double lower = -1;
  double upper = -1;

  [[nodiscard]] bool unread() const { return lower < 0 && upper < 0; }
  [[nodiscard]] Horizon join(Horizon other) const {
    return {std::max(lower, other.lower), std::max(upper, other.upper)};
  }
  [[nodiscard]] Horizon meet(Horizon other) const {
    return {std::min(lower, other.lower), std::min(upper, other.upper)};
  }
  /// For a condition that is used when it is false.
  [[nodiscard]] Horizon negated() const { return {upper, lower}; }
  /// For a condition that is used when it is true, and when it is false.
  [[nodiscard]] Horizon either_way() const { return join(negated()); }
  bool operator==(const Horizon&) const = default;
};

/// Finds what the expressions of a model compare its clocks with.
class ClockReads {
 public:
  /// `statements` are all that a search can run.
  ClockReads(const Model& model, const std::vector<StmtId>& statements);

  /// For a condition that is used when it is true, or for the value of any other expression.
  Horizon horizon(ExprId expression, Clock clock);

  /// Whether any clock occurs in it.
  [[nodiscard]] bool is_timed(ExprId expression) const { return timed_[index_of(expression)]; }

  /// Whether no constant or range allows it to be negative.
  bool never_negative(ExprId expression) {
    return !timed_[index_of(expression)] && interval(expression).low >= 0;
  }

 private:
  struct Interval {
    double low = -Horizon::endless;
    double high = Horizon::endless;
  };
  /// `factor` times the clock that `load` reads, if any, plus something within `rest`.
  struct Line {
    ExprId load = none<ExprId>;
    double factor = 0;
    Interval rest;
  };

  Horizon derive(ExprId id, Clock clock);
  std::optional<Horizon> comparison(const Expr& expr, Clock clock);
  [[nodiscard]] bool may_read(const Expr& load, Clock clock) const;
  std::optional<Line> line(ExprId id);
  std::optional<Line> sum_of(ExprId left, double sign, ExprId right);
  Interval interval(ExprId id);
  Interval derive_interval(ExprId id);
  Interval values_of(VarId variable);
  static Interval of_range(Range range);
  static Interval product(Interval a, Interval b);

  const Model& model_;
  Bounds bounds_;
  /// For each expression, whether a clock occurs in it.
  std::vector<bool> timed_;
  /// What each variable is assigned; `none` for a value from elsewhere.
  std::map<VarId, std::vector<ExprId>> assigned_;
  std::map<ExprId, Interval> intervals_;
  /// For each expression, the clock that was last asked about, and the answer.
  std::vector<std::pair<Clock, Horizon>> horizons_;
  int depth_ = 0;
};

}  // namespace trawl
