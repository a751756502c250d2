#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <utility>
#include <vector>

/// Exact linear arithmetic on 64-bit numbers, for the small systems that path conditions are.
namespace trawl::linear {

/// A number or a formula outgrew this arithmetic. Whoever catches it takes the slower, general way.
struct TooLarge : std::exception {};

/// `INT64_MIN` counts as too large, so that every result can be negated.
inline std::int64_t plus(std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  if (__builtin_add_overflow(a, b, &result) || result == INT64_MIN) [[unlikely]]
    throw TooLarge();
  return result;
}
inline std::int64_t times(std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  if (__builtin_mul_overflow(a, b, &result) || result == INT64_MIN) [[unlikely]]
    throw TooLarge();
  return result;
}
/// `b` is positive.
inline std::int64_t floor_divide(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
std::int64_t common_multiple(std::int64_t a, std::int64_t b);

/// An unknown. It carries its sort, so that a constraint makes sense on its own.
enum class Var : std::uint32_t {};
constexpr Var make_var(std::uint32_t index, bool integer) { return Var{index << 1 | (integer ? 1 : 0)}; }
constexpr bool is_integer(Var var) { return (static_cast<std::uint32_t>(var) & 1) != 0; }

struct Part {
  Var var;
  std::int64_t factor;
};

/// The parts ascend by unknown, and no factor is zero.
struct Sum {
  std::vector<Part> parts;
  std::int64_t constant = 0;

  static Sum of(Var var) { return {{{var, 1}}, 0}; }
  [[nodiscard]] bool integral() const;
  void scale(std::int64_t factor);
};

/// `p * a + q * b`.
Sum combine(std::int64_t p, const Sum& a, std::int64_t q, const Sum& b);

/// A sum over a positive denominator, in lowest terms.
struct Affine {
  Sum sum;
  std::int64_t denominator = 1;

  void reduce();
};

/// `a + factor * b`.
Affine add(const Affine& a, std::int64_t factor, const Affine& b);

/// A constant for each unknown.
using Point = std::vector<std::pair<Var, Affine>>;

enum class Relation : std::uint8_t { equal, at_most, below, unequal };

/// `sum` stands in `relation` to zero.
struct Constraint {
  Sum sum;
  Relation relation = Relation::at_most;

  [[nodiscard]] bool inequality() const {
    return relation == Relation::at_most || relation == Relation::below;
  }
  /// Brings it to lowest terms, rounding if all its unknowns are integers. Gives its truth if that is plain.
  std::optional<bool> normalize();
  void negate();
};

/// Constraints under `and` and `or`. With no parts, `all` is true and `any` is false.
struct Formula {
  enum class Kind : std::uint8_t { atom, all, any };
  Kind kind = Kind::all;
  Constraint atom;
  std::vector<Formula> parts;

  static Formula truth(bool value) { return {value ? Kind::all : Kind::any}; }
  static Formula of(Constraint constraint);
  /// Flattens, and folds true and false.
  static Formula join(Kind kind, std::vector<Formula> parts);
  [[nodiscard]] bool is(bool value) const { return kind == truth(value).kind && parts.empty(); }
  [[nodiscard]] Formula negated() const;

  template <class Visit>
  void for_each_var(Visit&& visit) const {
    for (const Part& part : atom.sum.parts) visit(part.var);
    for (const Formula& part : parts) part.for_each_var(visit);
  }
};

}  // namespace trawl::linear
