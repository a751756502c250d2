#include "common/term/terms.hpp"

#include <gtest/gtest.h>

#include <random>

#include "common/term/numbers.hpp"
#include "common/term/print.hpp"

namespace trawl {
namespace {

constexpr Value x = Value::symbol(0, Sort::integer);
constexpr Value y = Value::symbol(1, Sort::integer);
constexpr Value r = Value::symbol(2, Sort::rational);
constexpr Value p = Value::symbol(3, Sort::boolean);
constexpr Value s = Value::symbol(4, Sort::text);

constexpr Value n(std::int64_t number) { return Value::small(number); }

/// A term, and its value by direct arithmetic under the values of the symbols.
struct Sample {
  Value term;
  mpq_class value;
};

class RandomTerms {
 public:
  RandomTerms(Terms& terms, unsigned seed) : terms_(terms), random_(seed) {
    values_ = {whole(), whole(), fraction(), below(2)};
  }

  Value instantiate(Value term) {
    return terms_.substitute(term, [&](Value symbol) { return from_mpq(terms_, values_[symbol.number()]); });
  }

  Sample integer(int depth) {
    if (depth == 0) return below(2) == 0 ? constant(whole()) : below(2) == 0 ? symbol(x) : symbol(y);
    const Sample a = integer(depth - 1);
    const Sample b = integer(below(depth));
    const mpz_class i = a.value.get_num();
    const mpz_class j = b.value.get_num();
    const int count = 1 + below(70);
    const mpz_class power = mpz_class(1) << count;
    const auto make = [&](Op op, Value second, const mpz_class& value) {
      return Sample{terms_.apply(op, Sort::integer, a.term, second), value};
    };
    switch (below(14)) {
      case 0: return make(Op::add, b.term, i + j);
      case 1: return make(Op::subtract, b.term, i - j);
      case 2: return make(Op::multiply, b.term, i * j);
      case 3: return j == 0 ? a : make(Op::divide, b.term, i / j);
      case 4: return j == 0 ? a : make(Op::remainder, b.term, i % j);
      case 5: return make(Op::bit_and, b.term, i & j);
      case 6: return make(Op::bit_or, b.term, i | j);
      case 7: return make(Op::bit_xor, b.term, i ^ j);
      case 8: return make(Op::shift_left, n(count), i << count);
      case 9: return make(Op::shift_right, n(count), i >> count);
      case 10: return make(Op::wrap_unsigned, n(count), i & (power - 1));
      case 11: return make(Op::wrap_signed, n(count), ((i + power / 2) & (power - 1)) - power / 2);
      case 12: {
        const Sample q = rational(depth - 1);
        return {terms_.apply(Op::truncate, Sort::rational, q.term, {}), mpz_class(q.value)};
      }
      default: {
        const Sample c = formula(depth - 1);
        return {terms_.conditional(c.term, a.term, b.term, Sort::integer), c.value != 0 ? a.value : b.value};
      }
    }
  }

  Sample rational(int depth) {
    if (depth == 0) return below(3) == 0 ? constant(fraction()) : below(2) == 0 ? symbol(r) : integer(0);
    const Sample a = rational(depth - 1);
    const Sample b = rational(below(depth));
    const Sample k = constant(fraction());
    switch (below(5)) {
      case 0: return {terms_.add(a.term, b.term), a.value + b.value};
      case 1: return {terms_.subtract(a.term, b.term), a.value - b.value};
      case 2: return {terms_.multiply(a.term, b.term), a.value * b.value};
      case 3: return b.value == 0 ? a : Sample{terms_.quotient(a.term, b.term), a.value / b.value};
      default:
        return {terms_.sum(k.term, std::array{Addend{k.term, a.term}, Addend{n(-1), b.term}}),
                k.value + k.value * a.value - b.value};
    }
  }

  Sample formula(int depth) {
    if (depth == 0) return symbol(p);
    if (below(3) > 0) {
      const Sample a = below(2) == 0 ? integer(depth - 1) : rational(depth - 1);
      const Sample b = below(2) == 0 ? integer(0) : rational(below(depth));
      const std::array<std::pair<Op, bool>, 4> relations{{{Op::equal, a.value == b.value},
                                                          {Op::not_equal, a.value != b.value},
                                                          {Op::less, a.value < b.value},
                                                          {Op::less_equal, a.value <= b.value}}};
      const auto [op, truth] = relations[below(4)];
      return {terms_.apply(op, Sort::rational, a.term, b.term), truth ? 1 : 0};
    }
    const Sample a = formula(depth - 1);
    const Sample b = formula(depth - 1);
    switch (below(4)) {
      case 0: return {terms_.both(a.term, b.term), a.value * b.value};
      case 1: return {terms_.either(a.term, b.term), std::max(a.value, b.value)};
      case 2: return {terms_.equal(a.term, b.term, Sort::boolean), a.value == b.value ? 1 : 0};
      default: return {terms_.negation(a.term), 1 - a.value};
    }
  }

 private:
  int below(int count) { return static_cast<int>(random_() % count); }
  // Mostly tiny, so that equalities happen; else near the edges of 31, 62 and 64 bits.
  mpz_class whole() {
    const std::array edges{31, 62, 63, 64};
    const mpz_class base = below(4) > 0 ? mpz_class(0) : mpz_class(mpz_class(1) << edges[below(4)]);
    return (below(2) == 0 ? base : mpz_class(-base)) + below(5) - 2;
  }
  mpq_class fraction() { return mpq_class(whole()) / (abs(whole()) + 1); }
  Sample constant(const mpq_class& value) { return {from_mpq(terms_, value), value}; }
  Sample symbol(Value symbol) { return {symbol, values_[symbol.number()]}; }

  Terms& terms_;
  std::mt19937 random_;
  std::vector<mpq_class> values_;
};

TEST(Terms, AgreeWithDirectArithmetic) {
  Terms terms;
  for (unsigned seed = 0; seed < 4000; ++seed) {
    terms.reset();
    RandomTerms random(terms, seed);
    for (const Sample& sample : {random.integer(3), random.rational(3), random.formula(4)}) {
      ASSERT_EQ(random.instantiate(sample.term), from_mpq(terms, sample.value))
          << "seed " << seed << ": " << to_string(sample.term, sample.term.sort());
      ASSERT_EQ(to_mpq(from_mpq(terms, sample.value)), sample.value);
    }
  }
}

TEST(Terms, EqualSumsAndAtomsAreOneValue) {
  Terms terms;
  const auto times = [&](std::int64_t k, Value value) { return terms.multiply(n(k), value); };
  EXPECT_EQ(terms.add(terms.add(y, n(1)), x), terms.add(x, terms.add(n(1), y)));
  EXPECT_EQ(terms.subtract(terms.add(x, y), x), y);
  EXPECT_EQ(terms.compare(TermKind::less, times(2, x), n(7)),
            terms.compare(TermKind::greater_equal, n(3), x));
  EXPECT_EQ(terms.compare(TermKind::equal, times(2, x), terms.add(times(4, y), n(1))), Value::boolean(false));
  const Value below = terms.compare(TermKind::less, times(3, r), times(6, y));
  EXPECT_EQ(terms.negation(below), terms.compare(TermKind::less_equal, y, terms.quotient(r, n(2))));
  EXPECT_EQ(terms.negation(terms.negation(terms.both(p, below))), terms.both(below, terms.both(p, below)));
}

TEST(Terms, HashesDoNotDependOnTheArena) {
  Terms first;
  Terms second;
  for (int i = 0; i < 20'000; ++i) second.add(x, n(i));
  const auto make = [](Terms& terms) { return terms.add(terms.multiply(x, y), terms.number("1/3")); };
  EXPECT_EQ(make(first).hash(), make(second).hash());
  second.reset();
  EXPECT_EQ(second.bytes(), 0U);
  EXPECT_EQ(make(first).hash(), make(second).hash());
}

TEST(Terms, TextsJoinAndCompare) {
  Terms terms;
  const auto join = [&](Value a, Value b) { return terms.apply(Op::add, Sort::text, a, b); };
  EXPECT_EQ(join(terms.text("a long "), terms.text("text")), terms.text("a long text"));
  EXPECT_EQ(join(terms.text(""), s), s);
  const Value same = terms.equal(join(s, terms.text("b")), terms.text("ab"), Sort::text);
  EXPECT_TRUE(terms.substitute(same, [&](Value) { return terms.text("a"); }).is_true());
  EXPECT_TRUE(terms.substitute(same, [&](Value) { return Value(); }).is_false());
}

TEST(Terms, Print) {
  Terms terms;
  const Value sum = terms.subtract(terms.subtract(x, terms.multiply(terms.number("6/4"), y)), n(2));
  EXPECT_EQ(to_string(sum, Sort::rational), "$0 - 3/2 * $1 - 2");
  EXPECT_EQ(to_string(terms.compare(TermKind::greater, sum, n(0)), Sort::boolean), "2 * $0 - 3 * $1 >= 5");
  EXPECT_EQ(to_string(terms.multiply(x, terms.add(y, n(1))), Sort::integer, [](Value) { return "v"; }),
            "v * (v + 1)");
  EXPECT_EQ(to_string(terms.both(p, terms.either(p, terms.compare(TermKind::less, r, n(1)))), Sort::boolean),
            "$3 && ($3 || $2 < 1)");
  EXPECT_EQ(to_string(terms.text("a\"\n"), Sort::text), R"("a\"\n")");
  EXPECT_EQ(to_string(Value(), Sort::text), R"("")");
  EXPECT_EQ(to_string(Value(), Sort::boolean), "false");

  Value shared = x;
  for (int i = 0; i < 100; ++i) shared = terms.multiply(shared, shared);
  EXPECT_TRUE(to_string(shared, Sort::integer).ends_with("..."));
}

}  // namespace
}  // namespace trawl
