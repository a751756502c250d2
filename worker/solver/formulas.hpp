#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "common/term/terms.hpp"
#include "worker/solver/solver.hpp"

namespace trawl {

/// The kind of `value` if it is an atom.
inline std::optional<TermKind> atom_kind(Value value) {
  return value.is_term() && is_atom(value.term().kind) ? std::optional(value.term().kind) : std::nullopt;
}

inline bool is_connective(Value formula) {
  return is(formula, TermKind::conjunction) || is(formula, TermKind::disjunction);
}

/// 1 more than the highest number of a symbol in either list.
std::uint32_t first_unused(std::span<const Value> some, std::span<const Value> others);

/// A set of symbols with numbers below `end`. It is one word while they are few.
class SymbolSet {
 public:
  SymbolSet(Terms& terms, std::uint32_t end);

  /// Adds the symbols in `value`, and tells whether the set grew.
  bool add(Value value) {
    const std::uint64_t before = std::exchange(bits_, bits_ | symbol_bits(value));
    return members_.empty() || symbol_bits(value) == 0 ? bits_ != before : add_members(value);
  }
  bool meets(Value value) {
    return (symbol_bits(value) & bits_) != 0 && (members_.empty() || has_member_of(value));
  }

 private:
  const std::vector<Value>& symbols(Value value);
  bool add_members(Value value);
  bool has_member_of(Value value);

  Terms& terms_;
  std::uint64_t bits_ = 0;
  std::vector<bool> members_;
  std::vector<Value> found_;
};

/// Appends the parts of a conjunction, or any other formula as it is, but not `true`.
void append_conjuncts(Value formula, std::vector<Value>& formulas);

bool mentions(Terms& terms, Value value, Value symbol);

Value replace_symbol(Terms& terms, Value value, Value symbol, Value image);

/// Puts constants for all the symbols in `values`.
void apply_valuation(Terms& terms, const Valuation& valuation, std::span<Value> values);

/// The strict form of `<=` or `>=`; any other formula as it is.
Value without_boundary(Terms& terms, Value formula);

/// The constant that `symbol` is multiplied by in `number`. Empty unless it occurs in that way, and no other.
std::optional<Value> coefficient_of(Terms& terms, Value number, Value symbol);

/// The value of `symbol` at which `number` equals `target`. `coefficient` is that of `symbol` in `number`.
Value isolate(Terms& terms, Value number, Value symbol, Value coefficient, Value target);

/// Likewise, but empty if there is no such coefficient, or the value might not be of the symbol's sort.
std::optional<Value> solve_for(Terms& terms, Value number, Value symbol, Value target);

/// The only value that `formula` allows `symbol`, in terms of the other symbols, if it says just that.
std::optional<Value> definition_in(Terms& terms, Value formula, Value symbol);

/// Moves the formulas that share symbols with `seeds`, directly or through one another, to the front, and
/// returns how many they are. Both parts keep their order.
std::size_t move_linked_to_front(Terms& terms, std::span<const Value> seeds, std::span<Value> formulas);

/// A bit operator with a constant operand, or a shift right by a constant, as sums and remainders.
std::optional<Value> bits_as_arithmetic(Terms& terms, const Term& term);

}  // namespace trawl
