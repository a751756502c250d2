#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "common/term/value.hpp"

namespace trawl {

struct Addend {
  Value coefficient;
  Value factor;
};

/// Makes terms, folded and in normal form, and holds them until `reset`. For one thread.
///
/// Arithmetic on constants is exact and gives constants. Division by zero gives 0, and so does a shift by a
/// count out of range: the evaluator rules both out before their value matters.
class Terms {
 public:
  Terms();
  Terms(const Terms&) = delete;
  Terms& operator=(const Terms&) = delete;

  /// Forgets every term, in constant time. Small integers and symbols stay valid.
  void reset();
  /// Changes with each `reset`, for caches that are keyed by values.
  [[nodiscard]] std::uint64_t generation() const { return generation_; }
  /// The memory that the terms take.
  [[nodiscard]] std::size_t bytes() const { return used_words_ * sizeof(Value); }

  Value integer(std::int64_t number) { return Value::fits(number) ? Value::small(number) : wide(number); }
  /// From a decimal integer or fraction, such as "-15/2".
  Value number(std::string_view digits);
  Value text(std::string_view characters);

  Value add(Value a, Value b);
  Value subtract(Value a, Value b);
  Value negate(Value a) { return subtract(Value(), a); }
  Value multiply(Value a, Value b);
  /// Exact division.
  Value quotient(Value a, Value b);
  /// `constant` plus the addends, in any order. Their coefficients are constants, their factors any numbers.
  Value sum(Value constant, std::span<const Addend> addends);
  /// The greatest integer not above a constant, and the least not below.
  Value floor(Value constant);
  Value ceiling(Value constant) { return negate(floor(negate(constant))); }

  /// `a` against `b`, which are any numbers, by the relation of the atom `kind`.
  Value compare(TermKind kind, Value a, Value b);
  Value equal(Value a, Value b, Sort sort);
  Value negation(Value formula);
  Value conjunction(std::span<const Value> formulas) { return connect(TermKind::conjunction, formulas); }
  Value disjunction(std::span<const Value> formulas) { return connect(TermKind::disjunction, formulas); }
  Value both(Value a, Value b);
  Value either(Value a, Value b);
  Value conditional(Value condition, Value then, Value otherwise, Sort sort);
  /// `kind` is `exists` or `forall`, and `variable` is from `Value::bound`.
  Value quantified(TermKind kind, Value variable, Value body);

  /// A strict operator of the pivot on operands of `sort`. For a wrap, `b` is the number of bits.
  Value apply(Op op, Sort sort, Value a, Value b);

  /// A term like `term`, which is no constant, from other parts.
  Value rebuild(const Term& term, std::span<const Value> parts);
  /// Replaces each symbol in `values` by `image` of it, all at once. `image` must not start a walk.
  void substitute(std::span<Value> values, const std::function<Value(Value)>& image);
  Value substitute(Value value, const std::function<Value(Value)>& image);
  /// Appends the symbols in `values` that `symbols` lacks, in the order in which they occur.
  void collect_symbols(std::span<const Value> values, std::vector<Value>& symbols);

  /// A number that no `Term::walk` holds yet, so that a walk can meet each shared term once.
  std::uint64_t begin_walk() { return ++walks_; }

  /// The term with exactly these parts, which must be in normal form already.
  Value intern(TermKind kind, Sort sort, std::span<const Value> parts);

 private:
  struct Slot {
    const Term* term = nullptr;
    std::uint64_t generation = 0;
  };
  struct Block {
    std::unique_ptr<Value[]> words;
    std::size_t size = 0;
  };

  Term* allocate(std::size_t parts);
  void grow_table();
  Value wide(std::int64_t number);
  Value connect(TermKind kind, std::span<const Value> formulas);
  std::size_t push_sum(Value a, Value scale, Value b);
  Value pop_sum(std::size_t base);
  Value atom(TermKind kind, Value left, Value bound);
  Value operation(TermKind kind, Value a, Value b);
  Value wrap(Value operand, std::int64_t bits, bool is_signed);
  Value substituted(Value value, std::uint64_t walk, const std::function<Value(Value)>& image);

  std::vector<Block> blocks_;
  std::size_t block_ = 0;
  std::size_t block_used_ = 0;
  std::size_t used_words_ = 0;
  std::vector<Slot> table_;
  std::size_t count_ = 0;
  std::uint64_t generation_ = 1;
  std::uint64_t walks_ = 0;
  std::vector<Value> stack_;  // The parts of terms under construction.
};

}  // namespace trawl
