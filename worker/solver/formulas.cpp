#include "worker/solver/formulas.hpp"

#include <algorithm>
#include <bit>

namespace trawl {
namespace {

constexpr std::uint32_t distinct_symbol_bits = 64;

Value low_bits(Terms& terms, Value number, int count) {
  return count == 0 ? Value() : terms.apply(Op::wrap_unsigned, Sort::integer, number, Value::small(count));
}

/// Each run of ones in the mask is the difference of two remainders.
Value masked(Terms& terms, Value number, std::int64_t mask) {
  if (mask < 0) return terms.subtract(number, masked(terms, number, ~mask));
  Value result;
  for (auto left = static_cast<std::uint64_t>(mask); left != 0;) {
    const int begin = std::countr_zero(left);
    const int end = begin + std::countr_one(left >> begin);
    result = terms.add(result, terms.subtract(low_bits(terms, number, end), low_bits(terms, number, begin)));
    left = left >> end << end;
  }
  return result;
}

}  // namespace

SymbolSet::SymbolSet(Terms& terms, std::uint32_t end)
    : terms_(terms), members_(end > distinct_symbol_bits ? end : 0) {}

const std::vector<Value>& SymbolSet::symbols(Value value) {
  found_.clear();
  terms_.collect_symbols({&value, 1}, found_);
  return found_;
}

bool SymbolSet::add_members(Value value) {
  bool grew = false;
  for (const Value symbol : symbols(value)) {
    grew |= !members_[symbol.number()];
    members_[symbol.number()] = true;
  }
  return grew;
}

bool SymbolSet::has_member_of(Value value) {
  return std::ranges::any_of(symbols(value), [&](Value symbol) { return members_[symbol.number()]; });
}

std::uint32_t first_unused(std::span<const Value> some, std::span<const Value> others) {
  std::uint32_t end = 0;
  for (const Value value : some) end = std::max(end, symbols_end(value));
  for (const Value value : others) end = std::max(end, symbols_end(value));
  return end;
}

void append_conjuncts(Value formula, std::vector<Value>& formulas) {
  if (is(formula, TermKind::conjunction)) {
    formulas.insert(formulas.end(), formula.term().parts().begin(), formula.term().parts().end());
  } else if (!formula.is_true()) {
    formulas.push_back(formula);
  }
}

bool mentions(Terms& terms, Value value, Value symbol) {
  if ((symbol_bits(value) & symbol_bits(symbol)) == 0 || symbols_end(value) <= symbol.number()) return false;
  if (symbols_end(value) <= distinct_symbol_bits) return true;
  std::vector<Value> symbols;
  terms.collect_symbols({&value, 1}, symbols);
  return std::ranges::find(symbols, symbol) != symbols.end();
}

Value replace_symbol(Terms& terms, Value value, Value symbol, Value image) {
  if ((symbol_bits(value) & symbol_bits(symbol)) == 0) return value;
  return terms.substitute(value, [&](Value met) { return met == symbol ? image : met; });
}

void apply_valuation(Terms& terms, const Valuation& valuation, std::span<Value> values) {
  terms.substitute(values, [&](Value symbol) {
    const auto found = valuation.find(symbol.number());
    return found == valuation.end() ? Value() : found->second;
  });
}

Value without_boundary(Terms& terms, Value formula) {
  const bool from_above = is(formula, TermKind::less_equal);
  if (!from_above && !is(formula, TermKind::greater_equal)) return formula;
  return terms.compare(from_above ? TermKind::less : TermKind::greater, formula.term()[0], formula.term()[1]);
}

std::optional<Value> coefficient_of(Terms& terms, Value number, Value symbol) {
  if (number == symbol) return Value::small(1);
  if (!is(number, TermKind::sum)) return std::nullopt;
  std::optional<Value> found;
  const Term& sum = number.term();
  for (std::uint32_t i = 0; i < sum.addends(); ++i) {
    if (sum.factor(i) == symbol) {
      found = sum.coefficient(i);
    } else if (mentions(terms, sum.factor(i), symbol)) {
      return std::nullopt;
    }
  }
  return found;
}

Value isolate(Terms& terms, Value number, Value symbol, Value coefficient, Value target) {
  if (number == symbol) return target;
  return terms.add(symbol, terms.quotient(terms.subtract(target, number), coefficient));
}

std::optional<Value> solve_for(Terms& terms, Value number, Value symbol, Value target) {
  const std::optional<Value> coefficient = coefficient_of(terms, number, symbol);
  if (!coefficient) return std::nullopt;
  const Value value = isolate(terms, number, symbol, *coefficient, target);
  if (symbol.sort() == Sort::integer && value.sort() != Sort::integer) return std::nullopt;
  return value;
}

std::optional<Value> definition_in(Terms& terms, Value formula, Value symbol) {
  if (formula == symbol) return Value::boolean(true);
  if (!formula.is_term()) return std::nullopt;
  const Term& term = formula.term();
  if (term.kind == TermKind::negation && term[0] == symbol) return Value::boolean(false);
  if (term.kind == TermKind::equal) return solve_for(terms, term[0], symbol, term[1]);
  if (term.kind == TermKind::same_text) {
    for (const int side : {0, 1}) {
      if (term[side] == symbol && !mentions(terms, term[1 - side], symbol)) return term[1 - side];
    }
  }
  return std::nullopt;
}

std::size_t move_linked_to_front(Terms& terms, std::span<const Value> seeds, std::span<Value> formulas) {
  SymbolSet linked(terms, first_unused(seeds, formulas));
  for (const Value seed : seeds) linked.add(seed);
  // Paths mostly link each symbol to older ones, so going backwards needs the fewest rounds.
  for (bool grew = true; grew;) {
    grew = false;
    for (std::size_t i = formulas.size(); i-- > 0;)
      grew |= linked.meets(formulas[i]) && linked.add(formulas[i]);
  }
  std::size_t count = 0;
  for (auto at = formulas.begin(); at != formulas.end(); ++at) {
    if (linked.meets(*at)) std::rotate(formulas.begin() + count++, at, at + 1);
  }
  return count;
}

std::optional<Value> bits_as_arithmetic(Terms& terms, const Term& term) {
  if (term.kind == TermKind::shift_right && term[1].is_small()) {
    const Value power = terms.apply(Op::shift_left, Sort::integer, Value::small(1), term[1]);
    if (power.is_false()) return Value();
    const Value rest = low_bits(terms, term[0], static_cast<int>(term[1].as_small()));
    return terms.apply(Op::divide, Sort::integer, terms.subtract(term[0], rest), power);
  }
  if (term.kind < TermKind::bit_and || term.kind > TermKind::bit_xor) return std::nullopt;
  const int constant = term[0].is_small() ? 0 : 1;
  if (!term[constant].is_small()) return std::nullopt;
  const Value common = masked(terms, term[1 - constant], term[constant].as_small());
  if (term.kind == TermKind::bit_and) return common;
  const Value either = terms.subtract(terms.add(term[0], term[1]), common);
  return term.kind == TermKind::bit_or ? either : terms.subtract(either, common);
}

}  // namespace trawl
