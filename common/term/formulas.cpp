// Connectives, kept in negation normal form.
#include <algorithm>
#include <array>

#include "common/term/terms.hpp"

namespace trawl {
namespace {

TermKind opposite(TermKind kind) {
  switch (kind) {
    case TermKind::equal: return TermKind::not_equal;
    case TermKind::not_equal: return TermKind::equal;
    case TermKind::less: return TermKind::greater_equal;
    case TermKind::greater_equal: return TermKind::less;
    case TermKind::less_equal: return TermKind::greater;
    case TermKind::greater: return TermKind::less_equal;
    case TermKind::conjunction: return TermKind::disjunction;
    case TermKind::disjunction: return TermKind::conjunction;
    case TermKind::exists: return TermKind::forall;
    default: return TermKind::exists;
  }
}

}  // namespace

Value Terms::negation(Value formula) {
  if (formula.is_small()) return Value::boolean(formula.is_false());
  if (!formula.is_term() || is(formula, TermKind::same_text)) {
    return intern(TermKind::negation, Sort::boolean, std::array{formula});
  }
  const Term& term = formula.term();
  if (term.kind == TermKind::negation) return term[0];
  if (term.negated != Value()) return term.negated;
  if (is_atom(term.kind)) {
    term.negated = atom(opposite(term.kind), term[0], term[1]);
  } else if (term.kind == TermKind::exists || term.kind == TermKind::forall) {
    term.negated = quantified(opposite(term.kind), term[0], negation(term[1]));
  } else {
    std::vector<Value> parts;
    parts.reserve(term.size);
    for (const Value part : term.parts()) parts.push_back(negation(part));
    term.negated = connect(opposite(term.kind), parts);
  }
  return term.negated;
}

Value Terms::connect(TermKind kind, std::span<const Value> formulas) {
  const Value decisive = Value::boolean(kind == TermKind::disjunction);
  if (std::ranges::find(formulas, decisive) != formulas.end()) return decisive;
  const std::size_t base = stack_.size();
  for (const Value formula : formulas) {
    if (is(formula, kind)) {
      stack_.insert(stack_.end(), formula.term().parts().begin(), formula.term().parts().end());
    } else if (!formula.is_small()) {
      stack_.push_back(formula);
    }
  }
  std::sort(stack_.begin() + base, stack_.end(), precedes);
  stack_.erase(std::unique(stack_.begin() + base, stack_.end()), stack_.end());
  const auto parts = std::span(stack_).subspan(base);
  Value result = negation(decisive);
  if (!parts.empty()) result = parts.size() == 1 ? parts[0] : intern(kind, Sort::boolean, parts);
  stack_.resize(base);
  return result;
}

Value Terms::both(Value a, Value b) {
  if (a.is_small()) return a.is_true() ? b : a;
  if (b.is_small()) return b.is_true() ? a : b;
  return conjunction(std::array{a, b});
}

Value Terms::either(Value a, Value b) {
  if (a.is_small()) return a.is_true() ? a : b;
  if (b.is_small()) return b.is_true() ? b : a;
  return disjunction(std::array{a, b});
}

Value Terms::conditional(Value condition, Value then, Value otherwise, Sort sort) {
  if (condition.is_small()) return condition.is_true() ? then : otherwise;
  if (then == otherwise) return then;
  if (sort == Sort::boolean) {
    if (then.is_true()) return either(condition, otherwise);
    if (otherwise.is_true()) return either(negation(condition), then);
    return either(both(condition, then), both(negation(condition), otherwise));
  }
  if (sort != Sort::text) sort = std::max(then.sort(), otherwise.sort());
  return intern(TermKind::conditional, sort, std::array{condition, then, otherwise});
}

Value Terms::equal(Value a, Value b, Sort sort) {
  if (a == b || (a.is_constant() && b.is_constant())) return Value::boolean(a == b);
  if (sort == Sort::integer || sort == Sort::rational) return compare(TermKind::equal, a, b);
  if (precedes(b, a)) std::swap(a, b);
  if (sort == Sort::text) return intern(TermKind::same_text, Sort::boolean, std::array{a, b});
  return conditional(a, b, negation(b), Sort::boolean);
}

Value Terms::quantified(TermKind kind, Value variable, Value body) {
  assert(variable.is_bound());
  return body.is_small() ? body : intern(kind, Sort::boolean, std::array{variable, body});
}

}  // namespace trawl
