#include "worker/solver/linear.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace trawl::linear {
namespace {

std::int64_t common_factor(const Sum& sum, std::int64_t start) {
  for (const Part& part : sum.parts) {
    if (start == 1) break;
    start = std::gcd(start, part.factor);
  }
  return start;
}

void divide_parts(Sum& sum, std::int64_t divisor) {
  for (Part& part : sum.parts) part.factor /= divisor;
}

bool holds(std::int64_t value, Relation relation) {
  switch (relation) {
    case Relation::equal: return value == 0;
    case Relation::at_most: return value <= 0;
    case Relation::below: return value < 0;
    default: return value != 0;
  }
}

}  // namespace

std::int64_t common_multiple(std::int64_t a, std::int64_t b) {
  return a == b ? a : times(a / std::gcd(a, b), b);
}

bool Sum::integral() const {
  return std::ranges::all_of(parts, [](const Part& part) { return is_integer(part.var); });
}

void Sum::scale(std::int64_t factor) {
  if (factor == 0) parts.clear();
  for (Part& part : parts) part.factor = times(part.factor, factor);
  constant = times(constant, factor);
}

Sum combine(std::int64_t p, const Sum& a, std::int64_t q, const Sum& b) {
  Sum result{{}, plus(times(p, a.constant), times(q, b.constant))};
  result.parts.reserve(a.parts.size() + b.parts.size());
  auto left = a.parts.begin();
  auto right = b.parts.begin();
  while (left != a.parts.end() || right != b.parts.end()) {
    const bool from_left = right == b.parts.end() || (left != a.parts.end() && left->var <= right->var);
    Part part{from_left ? left->var : right->var, 0};
    if (from_left) part.factor = times(p, left++->factor);
    if (right != b.parts.end() && right->var == part.var) {
      part.factor = plus(part.factor, times(q, right++->factor));
    }
    if (part.factor != 0) result.parts.push_back(part);
  }
  return result;
}

void Affine::reduce() {
  if (denominator == 1) return;
  const std::int64_t divisor = common_factor(sum, std::gcd(denominator, sum.constant));
  divide_parts(sum, divisor);
  sum.constant /= divisor;
  denominator /= divisor;
}

Affine add(const Affine& a, std::int64_t factor, const Affine& b) {
  const std::int64_t denominator = common_multiple(a.denominator, b.denominator);
  Affine result{
      combine(denominator / a.denominator, a.sum, times(factor, denominator / b.denominator), b.sum),
      denominator};
  result.reduce();
  return result;
}

std::optional<bool> Constraint::normalize() {
  if (sum.parts.empty()) return holds(sum.constant, relation);
  if (!inequality() && sum.parts.front().factor < 0) sum.scale(-1);
  std::int64_t divisor = common_factor(sum, 0);
  if (!sum.integral()) {
    if (divisor != 1) divisor = std::gcd(divisor, sum.constant);
  } else if (relation == Relation::below) {
    sum.constant = plus(sum.constant, 1);
    relation = Relation::at_most;
  } else if (!inequality() && sum.constant % divisor != 0) {
    return relation == Relation::unequal;
  }
  if (divisor != 1) {
    divide_parts(sum, divisor);
    sum.constant = -floor_divide(-sum.constant, divisor);
  }
  return std::nullopt;
}

void Constraint::negate() {
  if (inequality()) {
    sum.scale(-1);
    relation = relation == Relation::below ? Relation::at_most : Relation::below;
  } else {
    relation = relation == Relation::equal ? Relation::unequal : Relation::equal;
  }
}

Formula Formula::of(Constraint constraint) {
  if (const std::optional<bool> plain = constraint.normalize()) return truth(*plain);
  return {Kind::atom, std::move(constraint)};
}

Formula Formula::join(Kind kind, std::vector<Formula> parts) {
  const bool decisive = kind == Kind::any;
  Formula result{kind};
  for (Formula& part : parts) {
    if (part.is(decisive)) return truth(decisive);
    if (part.kind == kind) {
      std::ranges::move(part.parts, std::back_inserter(result.parts));
    } else {
      result.parts.push_back(std::move(part));
    }
  }
  if (result.parts.size() == 1) return std::move(result.parts.front());
  return result;
}

Formula Formula::negated() const {
  if (kind == Kind::atom) {
    Constraint opposite = atom;
    opposite.negate();
    return of(std::move(opposite));
  }
  Formula result{kind == Kind::all ? Kind::any : Kind::all};
  result.parts.reserve(parts.size());
  for (const Formula& part : parts) result.parts.push_back(part.negated());
  return result;
}

}  // namespace trawl::linear
