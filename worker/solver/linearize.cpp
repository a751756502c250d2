#include "worker/solver/linearize.hpp"

#include <algorithm>
#include <utility>

#include "worker/solver/formulas.hpp"
#include "worker/solver/linear_search.hpp"

namespace trawl {
namespace {

using linear::Affine;
using linear::Relation;
using Clause = linear::Formula;

/// Formulas are unfolded into trees, which may be far larger than the shared terms.
constexpr int max_parts = 5000;
constexpr std::uint32_t max_depth = 200;

Affine whole(std::int64_t number) { return {{{}, number}}; }

Clause relate(const Affine& a, Relation relation, const Affine& b) {
  return Clause::of({linear::add(a, -1, b).sum, relation});
}

Clause join(Clause::Kind kind, Clause a, Clause b) {
  std::vector<Clause> parts;
  parts.push_back(std::move(a));
  parts.push_back(std::move(b));
  return Clause::join(kind, std::move(parts));
}

Clause between(const Affine& low, const Affine& value, const Affine& high) {
  return join(Clause::Kind::all, relate(low, Relation::at_most, value), relate(value, Relation::below, high));
}

Clause cases(const Clause& condition, Clause then, Clause otherwise) {
  return join(Clause::Kind::any, join(Clause::Kind::all, condition, std::move(then)),
              join(Clause::Kind::all, condition.negated(), std::move(otherwise)));
}

Affine constant(Value value) {
  if (value.is_small()) return whole(value.as_small());
  const Term& term = value.term();
  if (term.kind != TermKind::ratio || !term[0].is_small() || !term[1].is_small()) throw linear::TooLarge();
  return {{{}, term[0].as_small()}, term[1].as_small()};
}

Affine scaled(Affine value, std::int64_t numerator, std::int64_t denominator) {
  value.sum.scale(numerator);
  value.denominator = linear::times(value.denominator, denominator);
  value.reduce();
  return value;
}

class Linearizer {
 public:
  Linearizer(Terms& terms, std::span<const Value> formulas) : terms_(terms) {
    for (const Value formula : formulas) {
      if (formula.is_term() && formula.term().depth > max_depth) throw linear::TooLarge();
      Clause translated = clause(formula);
      required_.push_back(std::move(translated));
    }
  }

  Answer decide() {
    const std::optional<bool> found =
        linear::satisfiable(Clause::join(Clause::Kind::all, std::move(required_)));
    if (!found || (*found && !exact_)) return Answer::unknown;
    return *found ? Answer::yes : Answer::no;
  }

  /// It may be no solution, where a part was not encoded exactly.
  std::optional<Valuation> candidate() {
    linear::Point point;
    if (linear::satisfiable(Clause::join(Clause::Kind::all, std::move(required_)), &point) != true)
      return std::nullopt;
    Valuation valuation;
    for (const auto& [value, unknown] : known_) {
      if (!value.is_symbol() || value.sort() == Sort::text) continue;
      const auto found =
          std::ranges::find(point, unknown.sum.parts[0].var, &linear::Point::value_type::first);
      if (found == point.end()) continue;
      const auto& [sum, denominator] = found->second;
      valuation[value.number()] =
          value.sort() == Sort::boolean
              ? Value::boolean(sum.constant >= 1)
              : terms_.quotient(terms_.integer(sum.constant), terms_.integer(denominator));
    }
    return valuation;
  }

 private:
  Clause clause(Value value) {
    if (++parts_ > max_parts) throw linear::TooLarge();
    if (value.is_small()) return Clause::truth(value.is_true());
    if (value.is_term()) {
      const Term& term = value.term();
      if (is_atom(term.kind)) return atom(term);
      if (term.kind == TermKind::negation) return clause(term[0]).negated();
      if (term.kind == TermKind::conjunction) return connective(Clause::Kind::all, term);
      if (term.kind == TermKind::disjunction) return connective(Clause::Kind::any, term);
    }
    return relate(whole(1), Relation::at_most, number(value));
  }

  Clause connective(Clause::Kind kind, const Term& term) {
    std::vector<Clause> parts;
    parts.reserve(term.size);
    for (const Value part : term.parts()) parts.push_back(clause(part));
    return Clause::join(kind, std::move(parts));
  }

  Clause atom(const Term& term) {
    const Affine left = number(term[0]);
    const Affine right = constant(term[1]);
    switch (term.kind) {
      case TermKind::equal: return relate(left, Relation::equal, right);
      case TermKind::not_equal: return relate(left, Relation::unequal, right);
      case TermKind::less: return relate(left, Relation::below, right);
      case TermKind::less_equal: return relate(left, Relation::at_most, right);
      case TermKind::greater: return relate(right, Relation::below, left);
      default: return relate(right, Relation::at_most, left);
    }
  }

  /// A boolean is an integer that counts as true from 1 up.
  Affine number(Value value) {
    if (value.is_constant()) return constant(value);
    if (is(value, TermKind::sum)) return sum(value.term());
    const auto known = std::ranges::find(known_, value, &std::pair<Value, Affine>::first);
    if (known != known_.end()) return known->second;
    Affine result = value.is_term() ? operation(value.term()) : unknown(value.sort());
    known_.emplace_back(value, result);
    return result;
  }

  Affine sum(const Term& term) {
    Affine result = constant(term[0]);
    for (std::uint32_t i = 0; i < term.addends(); ++i) {
      const Affine coefficient = constant(term.coefficient(i));
      result = linear::add(result, coefficient.sum.constant,
                           scaled(number(term.factor(i)), 1, coefficient.denominator));
    }
    return result;
  }

  Affine operation(const Term& term) {
    if (const std::optional<Value> plain = bits_as_arithmetic(terms_, term)) return number(*plain);
    switch (term.kind) {
      case TermKind::conditional: return conditional(term);
      case TermKind::truncate: return rounded_to_zero(number(term[0]));
      case TermKind::divide:
      case TermKind::remainder:
      case TermKind::modulo:
        if (term[1].is_small() && !term[1].is_false()) return division(term);
        break;
      default: break;
    }
    exact_ = false;
    return unknown(term.sort);
  }

  Affine conditional(const Term& term) {
    const Clause condition = clause(term[0]);
    const Affine then = number(term[1]);
    const Affine otherwise = number(term[2]);
    Affine result = unknown(term.sort);
    required_.push_back(
        cases(condition, relate(result, Relation::equal, then), relate(result, Relation::equal, otherwise)));
    return result;
  }

  Affine division(const Term& term) {
    const std::int64_t divisor = term[1].as_small();
    const Affine dividend = number(term[0]);
    const Affine exact = scaled(dividend, divisor < 0 ? -1 : 1, std::abs(divisor));
    const Affine quotient = term.kind == TermKind::modulo ? rounded_down(exact) : rounded_to_zero(exact);
    return term.kind == TermKind::divide ? quotient : linear::add(dividend, -divisor, quotient);
  }

  static Clause is_floor(const Affine& floor, const Affine& of) {
    return between(floor, of, linear::add(floor, 1, whole(1)));
  }

  Affine rounded_down(const Affine& value) {
    Affine result = unknown(Sort::integer);
    required_.push_back(is_floor(result, value));
    return result;
  }

  Affine rounded_to_zero(const Affine& value) {
    Affine result = unknown(Sort::integer);
    required_.push_back(cases(relate(whole(0), Relation::at_most, value), is_floor(result, value),
                              is_floor(scaled(result, -1, 1), scaled(value, -1, 1))));
    return result;
  }

  /// Numbered as they are met, so that the answer does not depend on the names of symbols.
  Affine unknown(Sort sort) {
    return {linear::Sum::of(linear::make_var(unknowns_++, sort != Sort::rational))};
  }

  Terms& terms_;
  std::vector<Clause> required_;
  std::vector<std::pair<Value, Affine>> known_;
  std::uint32_t unknowns_ = 0;
  int parts_ = 0;
  bool exact_ = true;
};

}  // namespace

Answer decide_linear(Terms& terms, std::span<const Value> formulas) {
  try {
    return Linearizer(terms, formulas).decide();
  } catch (const linear::TooLarge&) {
    return Answer::unknown;
  }
}

std::optional<Valuation> solve_linear(Terms& terms, std::span<const Value> formulas) {
  std::optional<Valuation> candidate;
  try {
    candidate = Linearizer(terms, formulas).candidate();
  } catch (const linear::TooLarge&) {
    return std::nullopt;
  }
  if (!candidate) return std::nullopt;
  std::vector<Value> truths(formulas.begin(), formulas.end());
  apply_valuation(terms, *candidate, truths);
  return std::ranges::all_of(truths, &Value::is_true) ? candidate : std::nullopt;
}

}  // namespace trawl
