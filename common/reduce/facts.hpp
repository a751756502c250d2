#pragma once

#include <vector>

#include "common/reduce/slots.hpp"

namespace trawl {

/// The interval with no values.
inline constexpr Range no_values{INT64_MAX, INT64_MIN};

constexpr bool is_empty(Range range) { return range.high < range.low; }
constexpr Range meet(Range a, Range b) {
  const Range both{std::max(a.low, b.low), std::min(a.high, b.high)};
  return is_empty(both) ? no_values : both;
}

/// What is known of one slot at some point inside a step.
struct Fact {
  Slot slot = 0;
  Range range;
  /// It was written since its machine last went to a location, so what is known of that location may not
  /// hold.
  bool pending = false;
  /// It may also have the values that it would have without this fact.
  bool partial = false;
  bool operator==(const Fact&) const = default;
};

/// What is known at one point inside a step, beyond what holds between steps.
struct Facts {
  bool reached = true;
  std::vector<Fact> known;  ///< By ascending slot.

  static Facts unreached() { return {.reached = false}; }
  [[nodiscard]] const Fact* find(Slot slot) const;
  void set(const Fact& fact);
  /// Keeps what holds here or in `other`.
  void join(const Facts& other);
  bool operator==(const Facts&) const = default;
};

/// Evaluates expressions on intervals, and learns from conditions.
class Intervals {
 public:
  /// Thrown once the work is out of proportion to the model.
  struct Exhausted {};

  Intervals(const Model& model, Slots& slots);
  virtual ~Intervals() = default;

  /// Empty if the expression always faults.
  Range value(ExprId id, const Facts& facts);
  Range value_of(Slot slot, const Facts& facts);
  Span target(VarId variable, ExprId index, const Facts& facts);

  /// Adds that `condition` has the truth `wanted`.
  void assume(ExprId condition, bool wanted, Facts& facts);
  /// Adds that the value of `id` is in `range`.
  void restrict(ExprId id, Range range, Facts& facts);

  /// The values that a slot may hold by its variable alone.
  [[nodiscard]] Range declared(Slot slot) const;
  /// By expression: all that each `load` was seen to give.
  [[nodiscard]] const std::vector<Range>& loaded() const { return loaded_; }

 protected:
  /// The values of a slot about which `facts` says nothing.
  virtual Range recorded(Slot slot, const Facts& facts) = 0;
  void spend(std::size_t work);
  [[nodiscard]] const Model& model() const { return *model_; }
  [[nodiscard]] Slots& slots() const { return *slots_; }

 private:
  Range load(ExprId id, const Facts& facts);
  Range truth(const Expr& expr, const Facts& facts);
  void compare(const Expr& expr, bool wanted, Facts& facts);

  const Model* model_;
  Slots* slots_;
  std::vector<Range> loaded_;
  std::int64_t budget_;
};

}  // namespace trawl
