#include "worker/solver/z3_encoder.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "common/term/numbers.hpp"
#include "worker/solver/formulas.hpp"

namespace trawl {

Z3Encoder::~Z3Encoder() {
  for (Z3_ast ast : kept_) Z3_dec_ref(z3_, ast);
}

Z3_ast Z3Encoder::keep(Z3_ast ast) {
  Z3_inc_ref(z3_, ast);
  return kept_.emplace_back(ast);
}

Z3_ast Z3Encoder::make(Variadic maker, std::initializer_list<Z3_ast> operands) {
  return keep(maker(z3_, operands.size(), operands.begin()));
}

Z3_ast Z3Encoder::choose(Z3_ast condition, Z3_ast then, Z3_ast otherwise) {
  return keep(Z3_mk_ite(z3_, condition, then, otherwise));
}

/// The context itself keeps these sorts alive.
Z3_sort Z3Encoder::sort_of(Sort sort) {
  switch (sort) {
    case Sort::boolean: return Z3_mk_bool_sort(z3_);
    case Sort::integer: return Z3_mk_int_sort(z3_);
    case Sort::rational: return Z3_mk_real_sort(z3_);
    default: return Z3_mk_string_sort(z3_);
  }
}

Z3_ast Z3Encoder::constant(Value value, Sort sort) {
  if (sort == Sort::boolean) return keep(value.is_true() ? Z3_mk_true(z3_) : Z3_mk_false(z3_));
  if (sort == Sort::text) return keep(Z3_mk_lstring(z3_, text_of(value).size(), text_of(value).data()));
  if (value.is_small()) return keep(Z3_mk_int64(z3_, value.as_small(), sort_of(sort)));
  return keep(Z3_mk_numeral(z3_, to_mpq(value).get_str().c_str(), sort_of(sort)));
}

Z3_ast Z3Encoder::power_of_two(unsigned exponent) {
  return constant(terms_.apply(Op::shift_left, Sort::integer, Value::small(1), Value::small(exponent)),
                  Sort::integer);
}

Z3_ast Z3Encoder::variable(Value value) {
  const int name = static_cast<int>(2 * value.number() + (value.is_bound() ? 1 : 0));
  return keep(Z3_mk_const(z3_, Z3_mk_int_symbol(z3_, name), sort_of(value.sort())));
}

Z3_ast Z3Encoder::encode(Value value, Sort sort) {
  if (value.is_constant()) return constant(value, sort);
  Known& known = known_[value.bits()];
  if (known.ast == nullptr && !value.is_term()) known.ast = variable(value);
  if (known.ast == nullptr) {
    known.ast = value.sort() == Sort::boolean ? formula(value.term()) : number(value.term());
    known.degree = degree_of(value.term());
    degree_ = std::max(degree_, known.degree);
  }
  const bool converted = sort == Sort::rational && value.sort() == Sort::integer;
  return converted ? keep(Z3_mk_int2real(z3_, known.ast)) : known.ast;
}

unsigned Z3Encoder::degree_of(const Term& term) const {
  unsigned degree = 0;
  for (const Value part : term.parts()) {
    const auto found = known_.find(part.bits());
    if (found == known_.end()) continue;
    degree = term.kind == TermKind::product ? degree + found->second.degree
                                            : std::max(degree, found->second.degree);
  }
  return std::clamp(degree, 1U, 1U << 20);
}

Z3_ast Z3Encoder::formula(const Term& term) {
  const auto compare = [&](Binary relation, Sort sort) {
    return make(relation, encode(term[0], sort), encode(term[1], sort));
  };
  switch (term.kind) {
    case TermKind::equal: return compare(Z3_mk_eq, term[0].sort());
    case TermKind::not_equal: return keep(Z3_mk_not(z3_, compare(Z3_mk_eq, term[0].sort())));
    case TermKind::less: return compare(Z3_mk_lt, term[0].sort());
    case TermKind::less_equal: return compare(Z3_mk_le, term[0].sort());
    case TermKind::greater: return compare(Z3_mk_gt, term[0].sort());
    case TermKind::greater_equal: return compare(Z3_mk_ge, term[0].sort());
    case TermKind::same_text: return compare(Z3_mk_eq, Sort::text);
    case TermKind::negation: return keep(Z3_mk_not(z3_, encode(term[0], Sort::boolean)));
    case TermKind::exists:
    case TermKind::forall: {
      quantified_ = true;
      Z3_app bound = Z3_to_app(z3_, variable(term[0]));
      Z3_ast body = encode(term[1], Sort::boolean);
      return keep(Z3_mk_quantifier_const(z3_, term.kind == TermKind::forall, 0, 1, &bound, 0, nullptr, body));
    }
    default: break;
  }
  std::vector<Z3_ast> parts;
  for (const Value part : term.parts()) parts.push_back(encode(part, Sort::boolean));
  return keep((term.kind == TermKind::conjunction ? Z3_mk_and : Z3_mk_or)(z3_, parts.size(), parts.data()));
}

/// Or a text.
Z3_ast Z3Encoder::number(const Term& term) {
  if (const std::optional<Value> plain = bits_as_arithmetic(terms_, term))
    return encode(*plain, Sort::integer);
  const auto part = [&](std::size_t index) { return encode(term[index], term.sort); };
  switch (term.kind) {
    case TermKind::sum: return sum(term);
    case TermKind::product: non_linear_ = true; return make(Z3_mk_mul, {part(0), part(1)});
    case TermKind::quotient: return unless_zero(term[1], make(Z3_mk_div, part(0), part(1)), term.sort);
    case TermKind::divide: return towards_zero(term, Z3_mk_div);
    case TermKind::remainder: return towards_zero(term, Z3_mk_mod);
    case TermKind::modulo: return make(Z3_mk_mod, part(0), part(1));
    case TermKind::truncate: {
      Z3_ast operand = encode(term[0], Sort::rational);
      Z3_ast up = keep(Z3_mk_real2int(z3_, keep(Z3_mk_unary_minus(z3_, operand))));
      return choose(make(Z3_mk_ge, operand, constant(Value(), Sort::rational)),
                    keep(Z3_mk_real2int(z3_, operand)), keep(Z3_mk_unary_minus(z3_, up)));
    }
    case TermKind::shift_left:
    case TermKind::shift_right: return shift(term);
    case TermKind::conditional: return choose(encode(term[0], Sort::boolean), part(1), part(2));
    case TermKind::join: non_linear_ = true; return make(Z3_mk_seq_concat, {part(0), part(1)});
    default: return bitwise(term);
  }
}

Z3_ast Z3Encoder::sum(const Term& term) {
  std::vector<Z3_ast> addends{constant(term[0], term.sort)};
  for (std::uint32_t i = 0; i < term.addends(); ++i) {
    addends.push_back(
        make(Z3_mk_mul, {constant(term.coefficient(i), term.sort), encode(term.factor(i), term.sort)}));
  }
  return keep(Z3_mk_add(z3_, addends.size(), addends.data()));
}

/// Z3 lets a division by zero take any value. Terms give it 0.
Z3_ast Z3Encoder::unless_zero(Value divisor, Z3_ast result, Sort sort) {
  if (divisor.is_constant()) return result;
  non_linear_ = true;
  Z3_ast zero = constant(Value(), sort);
  return choose(make(Z3_mk_eq, encode(divisor, sort), zero), zero, result);
}

/// Euclidean and truncating division agree where the dividend is not negative.
Z3_ast Z3Encoder::towards_zero(const Term& term, Binary euclidean) {
  Z3_ast dividend = encode(term[0], Sort::integer);
  Z3_ast divisor = encode(term[1], Sort::integer);
  Z3_ast mirrored = make(euclidean, keep(Z3_mk_unary_minus(z3_, dividend)), divisor);
  Z3_ast result = choose(make(Z3_mk_ge, dividend, integer(0)), make(euclidean, dividend, divisor),
                         keep(Z3_mk_unary_minus(z3_, mirrored)));
  return unless_zero(term[1], result, Sort::integer);
}

Z3_ast Z3Encoder::arbitrary(const char* name, Z3_ast a, Z3_ast b) {
  const std::array domain{sort_of(Sort::integer), sort_of(Sort::integer)};
  Z3_func_decl function = Z3_mk_func_decl(z3_, Z3_mk_string_symbol(z3_, name), 2, domain.data(), domain[0]);
  keep(Z3_func_decl_to_ast(z3_, function));
  const std::array operands{a, b};
  return keep(Z3_mk_app(z3_, function, 2, operands.data()));
}

Z3_ast Z3Encoder::shift(const Term& term) {
  const bool left = term.kind == TermKind::shift_left;
  Z3_ast operand = encode(term[0], Sort::integer);
  Z3_ast count = encode(term[1], Sort::integer);
  if (term[1].is_constant()) return integer(0);  // Any count in range has become arithmetic.
  narrow_.push_back(make(Z3_mk_lt, count, integer(bits_)));
  Z3_ast result = arbitrary(left ? "shift_left" : "shift_right", operand, count);
  for (unsigned n = 0; n < bits_; ++n) {
    Z3_ast shifted =
        left ? make(Z3_mk_mul, {power_of_two(n), operand}) : make(Z3_mk_div, operand, power_of_two(n));
    result = choose(make(Z3_mk_eq, count, integer(n)), shifted, result);
  }
  return choose(make(Z3_mk_lt, count, integer(0)), integer(0), result);
}

Z3_ast Z3Encoder::common_bits(Z3_ast a, Z3_ast b) {
  Z3_ast zero = integer(0);
  Z3_ast one = integer(1);
  Z3_ast two = integer(2);
  std::vector<Z3_ast> addends;
  for (unsigned n = 0; n < bits_; ++n) {
    Z3_ast both = make(Z3_mk_and, {make(Z3_mk_eq, make(Z3_mk_mod, a, two), one),
                                   make(Z3_mk_eq, make(Z3_mk_mod, b, two), one)});
    addends.push_back(choose(both, power_of_two(n), zero));
    a = make(Z3_mk_div, a, two);
    b = make(Z3_mk_div, b, two);
  }
  Z3_ast high = arbitrary("bit_and", a, b);
  std::vector<Z3_ast> only_sign;
  for (const auto& [self, other] : {std::pair(a, b), std::pair(b, a)}) {
    Z3_ast ones = make(Z3_mk_eq, self, integer(-1));
    only_sign.push_back(make(Z3_mk_or, {ones, make(Z3_mk_eq, self, zero)}));
    high = choose(only_sign.back(), choose(ones, other, zero), high);
  }
  narrow_.push_back(make(Z3_mk_or, {only_sign[0], only_sign[1]}));
  for (const auto& [self, other] : {std::pair(a, b), std::pair(b, a)}) {
    Z3_ast within = make(Z3_mk_le, high, self);
    lemmas_.push_back(choose(make(Z3_mk_ge, self, zero),
                             make(Z3_mk_and, {within, make(Z3_mk_ge, high, zero)}),
                             make(Z3_mk_implies, make(Z3_mk_lt, other, zero), within)));
  }
  addends.push_back(make(Z3_mk_mul, {power_of_two(bits_), high}));
  return keep(Z3_mk_add(z3_, addends.size(), addends.data()));
}

Z3_ast Z3Encoder::bitwise(const Term& term) {
  Z3_ast a = encode(term[0], Sort::integer);
  Z3_ast b = encode(term[1], Sort::integer);
  Z3_ast common = common_bits(a, b);
  if (term.kind == TermKind::bit_and) return common;
  Z3_ast either = make(Z3_mk_sub, {make(Z3_mk_add, {a, b}), common});
  return term.kind == TermKind::bit_or ? either : make(Z3_mk_sub, {either, common});
}

std::optional<Value> Z3Encoder::value_in(Z3_model model, Value symbol) {
  Z3_ast found = nullptr;
  if (!Z3_model_eval(z3_, model, variable(symbol), true, &found)) return std::nullopt;
  keep(found);
  if (symbol.sort() == Sort::boolean) return Value::boolean(Z3_get_bool_value(z3_, found) == Z3_L_TRUE);
  if (symbol.sort() == Sort::text) {
    if (!Z3_is_string(z3_, found)) return std::nullopt;
    unsigned length = 0;
    const char* characters = Z3_get_lstring(z3_, found, &length);
    return terms_.text({characters, length});
  }
  if (Z3_get_ast_kind(z3_, found) != Z3_NUMERAL_AST || Z3_is_algebraic_number(z3_, found))
    return std::nullopt;
  const Value number = terms_.number(Z3_get_numeral_string(z3_, found));
  return symbol.sort() == Sort::integer && number.sort() != Sort::integer ? std::nullopt
                                                                          : std::optional(number);
}

}  // namespace trawl
