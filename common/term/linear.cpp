// The normal form of sums and atoms.
#include <algorithm>
#include <array>

#include "common/term/constants.hpp"
#include "common/term/terms.hpp"

namespace trawl {
namespace {

constexpr Value one = Value::small(1);
constexpr Value minus_one = Value::small(-1);

/// Any number seen as the parts of a sum.
class SumView {
 public:
  explicit SumView(Value value) {
    if (is(value, TermKind::sum)) {
      parts_ = value.term().parts();
    } else if (value.is_constant()) {
      own_[0] = value;
      parts_ = std::span(own_).first(1);
    } else {
      own_ = {Value(), one, value};
      parts_ = own_;
    }
  }
  SumView(const SumView&) = delete;
  SumView& operator=(const SumView&) = delete;

  [[nodiscard]] Value constant() const { return parts_[0]; }
  [[nodiscard]] bool empty() const { return next_ == parts_.size(); }
  [[nodiscard]] Value factor() const { return parts_[next_ + 1]; }
  /// Moves on to the next addend.
  Value take_coefficient() { return parts_[(next_ += 2) - 2]; }

 private:
  std::array<Value, 3> own_;
  std::span<const Value> parts_;
  std::size_t next_ = 1;
};

bool holds(TermKind kind, int order) {
  switch (kind) {
    case TermKind::equal: return order == 0;
    case TermKind::not_equal: return order != 0;
    case TermKind::less: return order < 0;
    case TermKind::less_equal: return order <= 0;
    case TermKind::greater: return order > 0;
    default: return order >= 0;
  }
}

TermKind mirrored(TermKind kind) {
  switch (kind) {
    case TermKind::less: return TermKind::greater;
    case TermKind::less_equal: return TermKind::greater_equal;
    case TermKind::greater: return TermKind::less;
    case TermKind::greater_equal: return TermKind::less_equal;
    default: return kind;
  }
}

}  // namespace

// Leaves the parts of `a + scale * b` on the stack, and returns where they start.
std::size_t Terms::push_sum(Value a, Value scale, Value b) {
  SumView left(a);
  SumView right(b);
  const std::size_t base = stack_.size();
  stack_.push_back(add(left.constant(), multiply(scale, right.constant())));
  while (!left.empty() || !right.empty()) {
    const bool left_first = right.empty() || (!left.empty() && precedes(left.factor(), right.factor()));
    const Value factor = left_first ? left.factor() : right.factor();
    Value coefficient = !left.empty() && left.factor() == factor ? left.take_coefficient() : Value();
    if (!left_first) coefficient = add(coefficient, multiply(scale, right.take_coefficient()));
    if (coefficient == Value()) continue;
    stack_.push_back(coefficient);
    stack_.push_back(factor);
  }
  return base;
}

Value Terms::pop_sum(std::size_t base) {
  const auto parts = std::span(stack_).subspan(base);
  Value result = parts[0];
  if (parts.size() == 3 && parts[0] == Value() && parts[1] == one) {
    result = parts[2];
  } else if (parts.size() > 1) {
    const bool whole = std::ranges::all_of(parts, [](Value part) { return part.sort() == Sort::integer; });
    result = intern(TermKind::sum, whole ? Sort::integer : Sort::rational, parts);
  }
  stack_.resize(base);
  return result;
}

Value Terms::add(Value a, Value b) {
  if (a.is_small() && b.is_small()) return integer(a.as_small() + b.as_small());
  if (a == Value() || b == Value()) return a == Value() ? b : a;
  if (a.is_constant() && b.is_constant()) return fold_rationals(*this, Op::add, a, b);
  return pop_sum(push_sum(a, one, b));
}

Value Terms::subtract(Value a, Value b) {
  if (a.is_small() && b.is_small()) return integer(a.as_small() - b.as_small());
  if (b == Value()) return a;
  if (a.is_constant() && b.is_constant()) return fold_rationals(*this, Op::subtract, a, b);
  return pop_sum(push_sum(a, minus_one, b));
}

Value Terms::multiply(Value a, Value b) {
  std::int64_t product = 0;
  if (a.is_small() && b.is_small() && !__builtin_mul_overflow(a.as_small(), b.as_small(), &product)) {
    return integer(product);
  }
  if (a == one || b == one) return a == one ? b : a;
  if (a.is_constant() && b.is_constant()) return fold_rationals(*this, Op::multiply, a, b);
  if (a.is_constant()) return pop_sum(push_sum(Value(), a, b));
  if (b.is_constant()) return pop_sum(push_sum(Value(), b, a));
  if (precedes(b, a)) std::swap(a, b);
  return intern(TermKind::product, std::max(a.sort(), b.sort()), std::array{a, b});
}

Value Terms::quotient(Value a, Value b) {
  if (b == one || a == Value()) return a;
  if (b == minus_one) return negate(a);
  if (!b.is_constant()) return intern(TermKind::quotient, Sort::rational, std::array{a, b});
  if (a.is_constant()) return fold_rationals(*this, Op::divide, a, b);
  return multiply(quotient(one, b), a);
}

Value Terms::sum(Value constant, std::span<const Addend> addends) {
  const std::size_t base = stack_.size();
  stack_.push_back(constant);
  for (const Addend& addend : addends) {
    SumView view(addend.factor);
    stack_[base] = add(stack_[base], multiply(addend.coefficient, view.constant()));
    while (!view.empty()) {
      const Value factor = view.factor();
      const Value coefficient = multiply(addend.coefficient, view.take_coefficient());
      // Insertion from the end: addends mostly come in order.
      std::size_t at = stack_.size();
      while (at > base + 1 && precedes(factor, stack_[at - 1])) at -= 2;
      if (at > base + 1 && stack_[at - 1] == factor) {
        stack_[at - 2] = add(stack_[at - 2], coefficient);
        if (stack_[at - 2] == Value()) stack_.erase(stack_.begin() + at - 2, stack_.begin() + at);
      } else if (coefficient != Value()) {
        stack_.insert(stack_.begin() + at, {coefficient, factor});
      }
    }
  }
  return pop_sum(base);
}

Value Terms::compare(TermKind kind, Value a, Value b) {
  assert(is_atom(kind));
  if (a.is_constant() && b.is_constant()) return Value::boolean(holds(kind, compare_numbers(a, b)));
  const std::size_t base = push_sum(a, minus_one, b);
  const Value constant = stack_[base];
  if (stack_.size() == base + 1) return compare(kind, pop_sum(base), Value());

  Value scale;
  for (std::size_t at = base + 1; at < stack_.size(); at += 2)
    scale = common_measure(*this, scale, stack_[at]);
  if (compare_numbers(stack_[base + 1], Value()) < 0) {
    scale = negate(scale);
    kind = mirrored(kind);
  }
  stack_[base] = Value();
  for (std::size_t at = base + 1; at < stack_.size(); at += 2) stack_[at] = quotient(stack_[at], scale);
  const Value left = pop_sum(base);
  return atom(kind, left, quotient(negate(constant), scale));
}

// `left` is in the form that atoms need.
Value Terms::atom(TermKind kind, Value left, Value bound) {
  if (is(left, TermKind::conditional) && left.term()[1].is_constant() && left.term()[2].is_constant()) {
    const Term& choice = left.term();
    return conditional(choice[0], compare(kind, choice[1], bound), compare(kind, choice[2], bound),
                       Sort::boolean);
  }
  if (left.sort() == Sort::integer) {
    switch (kind) {
      case TermKind::less: return atom(TermKind::less_equal, left, subtract(ceiling(bound), one));
      case TermKind::greater: return atom(TermKind::greater_equal, left, add(floor(bound), one));
      case TermKind::less_equal: bound = floor(bound); break;
      case TermKind::greater_equal: bound = ceiling(bound); break;
      default:
        if (bound.sort() != Sort::integer) return Value::boolean(kind == TermKind::not_equal);
    }
  }
  return intern(kind, Sort::boolean, std::array{left, bound});
}

}  // namespace trawl
