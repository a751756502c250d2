#pragma once

#include <random>
#include <vector>

#include "common/term/terms.hpp"

namespace trawl {

/// Seeded numbers and formulas over a few symbols.
class RandomTerms {
 public:
  enum class Shape : std::uint8_t { differences, linear, piecewise, any };

  /// The symbols are numbered from `first`.
  RandomTerms(Terms& terms, unsigned seed, Shape shape, const std::vector<Sort>& sorts,
              std::uint32_t first = 0)
      : terms_(terms), random_(seed), shape_(shape) {
    for (const Sort sort : sorts) symbols.push_back(Value::symbol(first++, sort));
  }

  std::vector<Value> symbols;

  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  Value constant(int size) { return Value::small(between(-size, size)); }

  Value symbol() {
    const Value chosen = symbols[random_() % symbols.size()];
    return chosen.sort() == Sort::boolean ? symbol() : chosen;
  }

  Value number(int depth = 2) {
    if (depth == 0 || between(0, 3) == 0) return between(0, 4) == 0 ? constant(3) : symbol();
    const Value a = shape_ == Shape::differences ? symbol() : number(depth - 1);
    if (shape_ == Shape::differences) return terms_.add(a, constant(2));
    const Value b = number(depth - 1);
    const int kind = between(0, shape_ == Shape::linear ? 1 : shape_ == Shape::piecewise ? 4 : 5);
    if (kind == 0) return terms_.add(a, b);
    if (kind == 2) return terms_.conditional(atom(depth - 1), a, b, Sort::integer);
    if (kind == 1 || a.sort() != Sort::integer || b.sort() != Sort::integer) {
      return terms_.subtract(terms_.multiply(constant(3), a), b);
    }
    if (kind == 3)
      return apply({Op::divide, Op::remainder, Op::bit_and, Op::bit_or, Op::bit_xor}, a, constant(5));
    if (kind == 4)
      return apply({Op::shift_right, Op::wrap_signed, Op::wrap_unsigned}, a, Value::small(between(1, 3)));
    return apply({Op::multiply, Op::divide, Op::remainder, Op::bit_and, Op::bit_xor, Op::shift_right}, a, b);
  }

  Value atom(int depth = 2) {
    const Value chosen = symbols[random_() % symbols.size()];
    if (chosen.sort() == Sort::boolean) return between(0, 1) == 0 ? chosen : terms_.negation(chosen);
    const auto kind = static_cast<TermKind>(static_cast<int>(TermKind::equal) + between(0, 5));
    const Value left = number(depth);
    return terms_.compare(kind, left, number(depth));
  }

  Value formula(int depth = 2) {
    if (depth == 0 || between(0, 2) != 0) return atom();
    const Value a = formula(depth - 1);
    const Value b = formula(depth - 1);
    return between(0, 2) == 0 ? terms_.both(a, b) : terms_.either(a, b);
  }

  /// Keeps each number within `size` of zero.
  std::vector<Value> box(int size) {
    std::vector<Value> formulas;
    for (const Value each : symbols) {
      if (each.sort() == Sort::boolean) continue;
      formulas.push_back(terms_.compare(TermKind::greater_equal, each, Value::small(-size)));
      formulas.push_back(terms_.compare(TermKind::less_equal, each, Value::small(size)));
    }
    return formulas;
  }

 private:
  Value apply(const std::vector<Op>& choices, Value a, Value b) {
    return terms_.apply(choices[random_() % choices.size()], Sort::integer, a, b);
  }

  Terms& terms_;
  std::mt19937 random_;
  Shape shape_;
};

}  // namespace trawl
