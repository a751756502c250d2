#include "common/term/numbers.hpp"

#include <array>
#include <numeric>
#include <optional>
#include <string>

#include "common/term/constants.hpp"

namespace trawl {
namespace {

static_assert(sizeof(mp_limb_t) == sizeof(Value));

/// Both parts lie within 31 bits, so that a sum of two products fits in a word.
struct ShortFraction {
  std::int64_t numerator;
  std::int64_t denominator;
};

std::optional<ShortFraction> as_short(Value constant) {
  const auto is_short = [](Value part) { return part.is_small() && std::abs(part.as_small()) <= INT32_MAX; };
  if (is_short(constant)) return ShortFraction{constant.as_small(), 1};
  if (!is(constant, TermKind::ratio)) return std::nullopt;
  const Term& ratio = constant.term();
  if (!is_short(ratio[0]) || !is_short(ratio[1])) return std::nullopt;
  return ShortFraction{ratio[0].as_small(), ratio[1].as_small()};
}

Value ratio(Terms& terms, Value numerator, Value denominator) {
  if (denominator == Value::small(1)) return numerator;
  return terms.intern(TermKind::ratio, Sort::rational, std::array{numerator, denominator});
}

Value reduced(Terms& terms, std::int64_t numerator, std::int64_t denominator) {
  const std::int64_t common = std::gcd(numerator, denominator) * (denominator < 0 ? -1 : 1);
  return ratio(terms, terms.integer(numerator / common), terms.integer(denominator / common));
}

mpz_class to_mpz(Value integer) {
  if (integer.is_small()) return integer.as_small();
  const Term& big = integer.term();
  mpz_class result;
  mpz_import(result.get_mpz_t(), big.size - 1, -1, sizeof(Value), 0, 0, big.parts().data() + 1);
  if (big[0].as_small() < 0) result = -result;
  return result;
}

Value from_mpz(Terms& terms, const mpz_class& integer) {
  if (integer.fits_slong_p() && Value::fits(integer.get_si())) return Value::small(integer.get_si());
  std::vector<Value> parts{Value::small(sgn(integer))};
  for (std::size_t limb = 0; limb < mpz_size(integer.get_mpz_t()); ++limb) {
    parts.push_back(Value::from_bits(mpz_getlimbn(integer.get_mpz_t(), static_cast<mp_size_t>(limb))));
  }
  return terms.intern(TermKind::big, Sort::integer, parts);
}

mpz_class floor_of(const mpz_class& numerator, const mpz_class& denominator) {
  mpz_class result;
  mpz_fdiv_q(result.get_mpz_t(), numerator.get_mpz_t(), denominator.get_mpz_t());
  return result;
}

mpz_class fold(TermKind kind, const mpz_class& a, const mpz_class& b) {
  const bool is_count = b >= 0 && b <= max_shift;
  switch (kind) {
    case TermKind::divide: return b == 0 ? b : mpz_class(a / b);
    case TermKind::remainder: return b == 0 ? b : mpz_class(a % b);
    case TermKind::modulo: return a - b * floor_of(a, b);
    case TermKind::shift_left: return is_count ? mpz_class(a << b.get_ui()) : mpz_class();
    case TermKind::shift_right: return is_count ? mpz_class(a >> b.get_ui()) : mpz_class();
    case TermKind::bit_and: return a & b;
    case TermKind::bit_or: return a | b;
    default: return a ^ b;
  }
}

}  // namespace

mpq_class to_mpq(Value constant) {
  if (!is(constant, TermKind::ratio)) return to_mpz(constant);
  return {to_mpz(constant.term()[0]), to_mpz(constant.term()[1])};
}

Value from_mpq(Terms& terms, const mpq_class& number) {
  return ratio(terms, from_mpz(terms, number.get_num()), from_mpz(terms, number.get_den()));
}

int compare_numbers(Value a, Value b) {
  const auto order = [](std::int64_t x, std::int64_t y) { return static_cast<int>(x > y) - (x < y); };
  if (a.is_small() && b.is_small()) return order(a.as_small(), b.as_small());
  const auto x = as_short(a);
  const auto y = as_short(b);
  if (x && y) return order(x->numerator * y->denominator, y->numerator * x->denominator);
  return order(cmp(to_mpq(a), to_mpq(b)), 0);
}

Value fold_rationals(Terms& terms, Op op, Value a, Value b) {
  if (op == Op::divide && b == Value()) return {};
  const auto x = as_short(a);
  const auto y = as_short(b);
  if (x && y) {
    const auto [p, q] = *x;
    const auto [r, s] = *y;
    if (op == Op::multiply) return reduced(terms, p * r, q * s);
    if (op == Op::divide) return reduced(terms, p * s, q * r);
    return reduced(terms, op == Op::add ? p * s + r * q : p * s - r * q, q * s);
  }
  switch (op) {
    case Op::add: return from_mpq(terms, to_mpq(a) + to_mpq(b));
    case Op::subtract: return from_mpq(terms, to_mpq(a) - to_mpq(b));
    case Op::multiply: return from_mpq(terms, to_mpq(a) * to_mpq(b));
    default: return from_mpq(terms, to_mpq(a) / to_mpq(b));
  }
}

Value fold_integers(Terms& terms, TermKind kind, Value a, Value b) {
  if (kind != TermKind::truncate) return from_mpz(terms, fold(kind, to_mpz(a), to_mpz(b)));
  return compare_numbers(a, Value()) < 0 ? terms.ceiling(a) : terms.floor(a);
}

Value common_measure(Terms& terms, Value a, Value b) {
  if (a.is_small() && b.is_small()) return Value::small(std::gcd(a.as_small(), b.as_small()));
  const mpq_class x = to_mpq(a);
  const mpq_class y = to_mpq(b);
  return from_mpq(terms,
                  {mpz_class(gcd(x.get_num(), y.get_num())), mpz_class(lcm(x.get_den(), y.get_den()))});
}

Value Terms::wide(std::int64_t number) { return from_mpz(*this, number); }

Value Terms::number(std::string_view digits) {
  mpq_class number(std::string(digits), 10);
  if (number.get_den() == 0) return {};
  number.canonicalize();
  return from_mpq(*this, number);
}

Value Terms::floor(Value constant) {
  if (!is(constant, TermKind::ratio)) return constant;
  if (const auto x = as_short(constant))
    return Value::small(x->numerator / x->denominator - (x->numerator < 0));
  return from_mpz(*this, floor_of(to_mpz(constant.term()[0]), to_mpz(constant.term()[1])));
}

}  // namespace trawl
