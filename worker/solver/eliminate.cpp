#include "worker/solver/eliminate.hpp"

#include <algorithm>
#include <vector>

#include "worker/solver/formulas.hpp"

namespace trawl {
namespace {

constexpr std::size_t max_pairs = 256;

class Eliminator {
 public:
  Eliminator(Terms& terms, Value symbol, int max_cases)
      : terms_(terms), symbol_(symbol), cases_left_(max_cases) {}

  std::optional<Value> run(std::span<const Value> formulas) {
    std::vector<Value> result;
    std::vector<Value> with;
    for (const Value formula : formulas)
      (mentions(terms_, formula, symbol_) ? with : result).push_back(formula);
    if (!with.empty()) {
      const std::optional<Value> rest = from_mentions(with);
      if (!rest) return std::nullopt;
      result.push_back(*rest);
    }
    return terms_.conjunction(result);
  }

 private:
  struct Bound {
    Value value;
    bool strict;
    /// If the atom is about integers, `value` is a multiple of 1 over this. Else it is 0.
    Value denominator;
  };
  struct Bounds {
    std::vector<Bound> lower;
    std::vector<Bound> upper;
    bool has_holes = false;
    bool has_others = false;
  };

  std::optional<Value> from_mentions(const std::vector<Value>& formulas) {
    for (const Value formula : formulas) {
      if (const std::optional<Value> value = definition_in(terms_, formula, symbol_))
        return at(formulas, *value);
    }
    if (symbol_.sort() == Sort::boolean) return enumerate(formulas, 0, 1);
    const Bounds bounds = sort_out(formulas);
    if (!bounds.has_others && (bounds.lower.empty() || bounds.upper.empty())) return Value::boolean(true);
    std::optional<Value> result = bounds.has_holes || bounds.has_others ? split(formulas) : pair_up(bounds);
    if (result || symbol_.sort() != Sort::integer) return result;
    const std::optional<std::int64_t> low = tightest(bounds.lower, 1);
    const std::optional<std::int64_t> high = tightest(bounds.upper, -1);
    return low && high ? enumerate(formulas, *low, *high) : std::nullopt;
  }

  Value at(std::vector<Value> formulas, Value value) {
    for (Value& formula : formulas) formula = replace_symbol(terms_, formula, symbol_, value);
    return terms_.conjunction(formulas);
  }

  Bounds sort_out(const std::vector<Value>& formulas) {
    Bounds bounds;
    for (const Value formula : formulas) {
      const std::optional<TermKind> kind = atom_kind(formula);
      const auto coefficient = kind ? coefficient_of(terms_, formula.term()[0], symbol_) : std::nullopt;
      if (!coefficient || kind == TermKind::equal) {
        bounds.has_others = true;
      } else if (kind == TermKind::not_equal) {
        bounds.has_holes = true;
      } else {
        const bool from_above = kind == TermKind::less || kind == TermKind::less_equal;
        const bool positive = compare_numbers(*coefficient, Value()) > 0;
        const Value left = formula.term()[0];
        const Value size = positive ? *coefficient : terms_.negate(*coefficient);
        (from_above == positive ? bounds.upper : bounds.lower)
            .push_back({isolate(terms_, left, symbol_, *coefficient, formula.term()[1]),
                        kind == TermKind::less || kind == TermKind::greater,
                        left.sort() == Sort::integer ? size : Value()});
      }
    }
    return bounds;
  }

  /// Whether an integer lies between the bounds whenever they are in order. That is so if one is itself an
  /// integer that is allowed, or if they are a constant distance apart that is wide enough (Pugh's dark
  /// shadow).
  bool holds_integer(const Bound& low, const Bound& high) {
    const auto attained = [](const Bound& bound) {
      return !bound.strict && bound.value.sort() == Sort::integer;
    };
    if (attained(low) || attained(high)) return true;
    const Value gap = terms_.subtract(high.value, low.value);
    if (!gap.is_constant()) return false;
    const Value one = Value::small(1);
    if (low.denominator == Value() || high.denominator == Value()) return compare_numbers(gap, one) > 0;
    const auto share = [&](const Bound& bound) {
      return terms_.subtract(one, terms_.quotient(one, bound.denominator));
    };
    return compare_numbers(gap, terms_.multiply(share(low), share(high))) >= 0;
  }

  std::optional<Value> pair_up(const Bounds& bounds) {
    if (bounds.lower.size() * bounds.upper.size() > max_pairs) return std::nullopt;
    std::vector<Value> pairs;
    for (const Bound& low : bounds.lower) {
      for (const Bound& high : bounds.upper) {
        if (symbol_.sort() == Sort::integer && !holds_integer(low, high)) return std::nullopt;
        const TermKind kind = low.strict || high.strict ? TermKind::less : TermKind::less_equal;
        pairs.push_back(terms_.compare(kind, low.value, high.value));
      }
    }
    return terms_.conjunction(pairs);
  }

  std::optional<Value> split(std::vector<Value> formulas) {
    auto chosen = std::ranges::find_if(formulas, [](Value part) { return is(part, TermKind::disjunction); });
    if (chosen == formulas.end()) {
      chosen = std::ranges::find_if(formulas, [](Value part) { return is(part, TermKind::not_equal); });
    }
    if (chosen == formulas.end()) return std::nullopt;
    const Term& term = chosen->term();
    formulas.erase(chosen);
    std::vector<Value> cases(term.parts().begin(), term.parts().end());
    if (term.kind == TermKind::not_equal) {
      cases = {terms_.compare(TermKind::less, term[0], term[1]),
               terms_.compare(TermKind::greater, term[0], term[1])};
    }
    if (!afford(static_cast<std::int64_t>(cases.size()))) return std::nullopt;
    const std::size_t shared = formulas.size();
    for (Value& each : cases) {
      formulas.resize(shared);
      append_conjuncts(each, formulas);
      const std::optional<Value> result = run(formulas);
      if (!result || result->is_true()) return result;
      each = *result;
    }
    return terms_.disjunction(cases);
  }

  /// The greatest constant among `bounds`, or with `sign` -1 the least.
  static std::optional<std::int64_t> tightest(const std::vector<Bound>& bounds, int sign) {
    std::optional<std::int64_t> best;
    for (const Bound& bound : bounds) {
      if (bound.value.is_small() && (!best || sign * bound.value.as_small() > sign * *best)) {
        best = bound.value.as_small();
      }
    }
    return best;
  }

  std::optional<Value> enumerate(const std::vector<Value>& formulas, std::int64_t low, std::int64_t high) {
    if (!afford(std::max<std::int64_t>(high - low + 1, 0))) return std::nullopt;
    std::vector<Value> cases;
    for (std::int64_t value = low; value <= high; ++value) cases.push_back(at(formulas, Value::small(value)));
    return terms_.disjunction(cases);
  }

  bool afford(std::int64_t cases) {
    if (cases > cases_left_) return false;
    cases_left_ -= cases;
    return true;
  }

  Terms& terms_;
  Value symbol_;
  std::int64_t cases_left_;
};

}  // namespace

std::optional<Value> eliminate(Terms& terms, std::span<const Value> formulas, Value symbol, int max_cases) {
  return Eliminator(terms, symbol, max_cases).run(formulas);
}

}  // namespace trawl
