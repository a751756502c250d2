#pragma once

#include <z3.h>

#include <initializer_list>
#include <optional>
#include <unordered_map>
#include <vector>

#include "common/term/terms.hpp"

namespace trawl {

/// Writes the terms of one question for Z3, and keeps what it made alive.
///
/// Z3 has no bit operators on unbounded integers. Where both operands are symbolic, the low `bits` bits (or
/// counts, for a shift) are exact and the rest is an arbitrary function. So `unsat` is always right, and
/// `sat` is right under the conditions in `narrow`.
class Z3Encoder {
 public:
  Z3Encoder(Z3_context context, Terms& terms, unsigned bits) : z3_(context), terms_(terms), bits_(bits) {}
  Z3Encoder(const Z3Encoder&) = delete;
  Z3Encoder& operator=(const Z3Encoder&) = delete;
  ~Z3Encoder();

  /// `sort` is that of `value`, or `rational` for any number.
  Z3_ast encode(Value value, Sort sort);

  /// Empty if the model gives it a value that is no constant of ours, such as a square root.
  std::optional<Value> value_in(Z3_model model, Value symbol);

  /// True whatever the symbols are; they restrain the arbitrary functions.
  [[nodiscard]] const std::vector<Z3_ast>& lemmas() const { return lemmas_; }
  [[nodiscard]] const std::vector<Z3_ast>& narrow() const { return narrow_; }
  [[nodiscard]] bool quantified() const { return quantified_; }
  [[nodiscard]] bool non_linear() const { return non_linear_; }
  /// The highest degree of any polynomial so far, at most 2^20.
  [[nodiscard]] unsigned degree() const { return degree_; }

 private:
  struct Known {
    Z3_ast ast = nullptr;
    unsigned degree = 1;
  };
  using Variadic = Z3_ast (*)(Z3_context, unsigned, const Z3_ast*);
  using Binary = Z3_ast (*)(Z3_context, Z3_ast, Z3_ast);

  Z3_ast keep(Z3_ast ast);
  Z3_ast make(Variadic maker, std::initializer_list<Z3_ast> operands);
  Z3_ast make(Binary maker, Z3_ast a, Z3_ast b) { return keep(maker(z3_, a, b)); }
  Z3_ast choose(Z3_ast condition, Z3_ast then, Z3_ast otherwise);
  Z3_sort sort_of(Sort sort);
  Z3_ast constant(Value value, Sort sort);
  Z3_ast integer(std::int64_t number) { return constant(Value::small(number), Sort::integer); }
  Z3_ast power_of_two(unsigned exponent);
  [[nodiscard]] unsigned degree_of(const Term& term) const;
  Z3_ast variable(Value value);
  Z3_ast number(const Term& term);
  Z3_ast formula(const Term& term);
  Z3_ast sum(const Term& term);
  Z3_ast unless_zero(Value divisor, Z3_ast result, Sort sort);
  Z3_ast towards_zero(const Term& term, Binary euclidean);
  Z3_ast arbitrary(const char* name, Z3_ast a, Z3_ast b);
  Z3_ast shift(const Term& term);
  Z3_ast common_bits(Z3_ast a, Z3_ast b);
  Z3_ast bitwise(const Term& term);

  Z3_context z3_;
  Terms& terms_;
  unsigned bits_;
  std::vector<Z3_ast> kept_;
  std::unordered_map<std::uint64_t, Known> known_;
  std::vector<Z3_ast> lemmas_;
  std::vector<Z3_ast> narrow_;
  unsigned degree_ = 1;
  bool quantified_ = false;
  bool non_linear_ = false;
};

}  // namespace trawl
