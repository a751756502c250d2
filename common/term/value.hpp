#pragma once

#include <cassert>
#include <cstdint>
#include <span>
#include <string_view>

#include "common/model/expression.hpp"

namespace trawl {

struct Term;

/// A constant or a symbolic term in one word: a small integer, a symbol, or a pointer into a `Terms`.
///
/// Terms are shared and in normal form, so values of one `Terms` that are written alike have equal words.
/// Constants carry no sort: false and the empty text are 0, true is 1, and a whole rational is an integer.
class Value {
 public:
  static constexpr std::int64_t max_small = (std::int64_t{1} << 62) - 1;

  constexpr Value() = default;
  static constexpr bool fits(std::int64_t number) { return -max_small <= number && number <= max_small; }
  static constexpr Value small(std::int64_t number) { return Value(static_cast<std::uint64_t>(number) << 1); }
  static constexpr Value boolean(bool truth) { return small(truth); }

  /// An unknown. Within one context, no two share a number.
  static constexpr Value symbol(std::uint32_t number, Sort sort) {
    return Value(std::uint64_t{number} << 5 | static_cast<std::uint64_t>(sort) << 2 | 3);
  }
  /// The variable of a quantifier. These are numbered apart from unknowns, and never renamed.
  static constexpr Value bound(std::uint32_t number, Sort sort) {
    return Value(symbol(number, sort).bits_ | 16);
  }
  static Value of(const Term* term) { return Value(reinterpret_cast<std::uint64_t>(term) | 1); }
  static constexpr Value from_bits(std::uint64_t bits) { return Value(bits); }

  [[nodiscard]] constexpr bool is_small() const { return (bits_ & 1) == 0; }
  [[nodiscard]] constexpr bool is_symbol() const { return (bits_ & 19) == 3; }
  [[nodiscard]] constexpr bool is_bound() const { return (bits_ & 19) == 19; }
  [[nodiscard]] constexpr bool is_term() const { return (bits_ & 3) == 1; }
  [[nodiscard]] constexpr bool is_true() const { return bits_ == 2; }
  [[nodiscard]] constexpr bool is_false() const { return bits_ == 0; }
  [[nodiscard]] bool is_constant() const;

  [[nodiscard]] constexpr std::int64_t as_small() const { return static_cast<std::int64_t>(bits_) >> 1; }
  /// Of a symbol or a bound variable.
  [[nodiscard]] constexpr std::uint32_t number() const { return static_cast<std::uint32_t>(bits_ >> 5); }
  [[nodiscard]] const Term& term() const { return *reinterpret_cast<const Term*>(bits_ - 1); }
  [[nodiscard]] constexpr std::uint64_t bits() const { return bits_; }

  /// `integer` for every small constant, and for any number that can only be whole.
  [[nodiscard]] Sort sort() const;
  /// Follows from how the value is written: equal in every arena, thread and run.
  [[nodiscard]] std::uint64_t hash() const;

  bool operator==(const Value&) const = default;

 private:
  constexpr explicit Value(std::uint64_t bits) : bits_(bits) {}
  std::uint64_t bits_ = 0;
};

/// Integers and rationals mix freely in numeric terms. Formulas are in negation normal form.
enum class TermKind : std::uint8_t {
  big,    ///< An integer too large to be small. The parts are raw: the sign (1 or -1), then GMP limbs.
  ratio,  ///< Numerator and denominator in lowest terms, the denominator above 1.
  text,   ///< Not empty. The parts are raw: see `Term::text`.

  /// A constant, then pairs of a constant coefficient and a factor, sorted by `precedes`. A factor is a
  /// symbol, a bound variable, or a numeric term of a kind below. Never just one factor times 1.
  sum,
  product,      ///< Of two values, neither constant.
  quotient,     ///< Exact; the divisor is not constant. The evaluator rules out zero divisors beforehand.
  divide,       ///< Of integers, towards zero.
  remainder,    ///< Has the sign of the dividend.
  modulo,       ///< By a positive constant; never negative.
  truncate,     ///< Rational to integer, towards zero.
  shift_left,   ///< The count is not constant.
  shift_right,  ///< Rounds down.
  bit_and,
  bit_or,
  bit_xor,
  conditional,  ///< A formula and two numbers, or two texts.
  join,         ///< Two texts, end to end.

  /// Atoms compare a left side with a constant. The left side is a factor, or a sum with no constant whose
  /// coefficients are coprime integers, the first positive. So all bounds on one quantity share their left
  /// side. If its sort is `integer`, the constant is whole and the atom is neither `less` nor `greater`.
  equal,
  not_equal,
  less,
  greater_equal,
  less_equal,
  greater,

  same_text,
  negation,     ///< Of a boolean symbol, a bound variable or `same_text`.
  conjunction,  ///< Two or more formulas, sorted and distinct, none a conjunction.
  disjunction,
  exists,  ///< A bound variable and a formula.
  forall,
};

constexpr bool has_raw_parts(TermKind kind) { return kind == TermKind::big || kind == TermKind::text; }
constexpr bool is_atom(TermKind kind) { return kind >= TermKind::equal && kind <= TermKind::greater; }

/// Its parts follow it in memory.
struct Term {
  TermKind kind;
  Sort sort;
  bool linear;  ///< Made of numbers, symbols, sums, atoms and connectives only.
  std::uint32_t size;
  std::uint32_t depth;        ///< 0 for a constant, else 1 more than that of its deepest part.
  std::uint32_t symbols_end;  ///< 1 more than the highest number of a symbol in it; 0 if it has none.
  std::uint64_t symbol_bits;  ///< Bit `n % 64` for each symbol `n` in it.
  std::uint64_t hash;
  mutable Value negated;       ///< The negation of a formula, once it has been asked for.
  mutable std::uint64_t walk;  ///< The last walk that came here (see `Terms::begin_walk`),
  mutable Value note;          ///< and what it left.

  [[nodiscard]] std::span<const Value> parts() const {
    return {reinterpret_cast<const Value*>(this + 1), size};
  }
  Value operator[](std::size_t index) const { return parts()[index]; }
  [[nodiscard]] bool is_constant() const { return kind <= TermKind::text; }

  [[nodiscard]] std::uint32_t addends() const { return size / 2; }
  [[nodiscard]] Value coefficient(std::size_t addend) const { return parts()[1 + 2 * addend]; }
  [[nodiscard]] Value factor(std::size_t addend) const { return parts()[2 + 2 * addend]; }

  [[nodiscard]] std::string_view text() const {
    return {reinterpret_cast<const char*>(parts().data() + 1), parts()[0].bits()};
  }
};

inline bool Value::is_constant() const { return is_small() || (is_term() && term().is_constant()); }

inline Sort Value::sort() const {
  if (is_small()) return Sort::integer;
  return is_term() ? term().sort : static_cast<Sort>(bits_ >> 2 & 3);
}

inline std::uint64_t Value::hash() const { return is_term() ? term().hash : bits_; }

inline bool is(Value value, TermKind kind) { return value.is_term() && value.term().kind == kind; }

/// Empty for the empty text. `value` is a constant text.
inline std::string_view text_of(Value value) { return value.is_small() ? "" : value.term().text(); }

/// Bit `n % 64` for each symbol `n` in `value`: a quick test that two values share no symbol.
inline std::uint64_t symbol_bits(Value value) {
  if (value.is_term()) return value.term().symbol_bits;
  return value.is_symbol() ? std::uint64_t{1} << value.number() % 64 : 0;
}

/// 1 more than the highest number of a symbol in `value`; 0 if it has none.
inline std::uint32_t symbols_end(Value value) {
  if (value.is_term()) return value.term().symbols_end;
  return value.is_symbol() ? value.number() + 1 : 0;
}

/// A total order that is the same in every arena. Symbols go by number, and come before terms.
bool precedes(Value a, Value b);

/// For constant numbers: negative, zero or positive as `a` is below, at or above `b`.
int compare_numbers(Value a, Value b);

}  // namespace trawl
