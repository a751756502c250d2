#include "worker/solver/solver.hpp"

#include <gtest/gtest.h>

#include <set>

#include "common/term/print.hpp"
#include "tests/worker/solver/random_terms.hpp"
#include "worker/solver/cover_sieve.hpp"
#include "worker/solver/formulas.hpp"
#include "worker/solver/z3_solver.hpp"

namespace trawl {
namespace {

using Shape = RandomTerms::Shape;
using Rows = std::set<std::vector<std::uint64_t>>;

const std::vector<Sort> whole_sorts{Sort::integer, Sort::integer, Sort::integer, Sort::boolean};
const std::vector<Sort> rational_sorts(4, Sort::rational);
const std::vector<Sort> mixed_sorts{Sort::integer, Sort::rational, Sort::integer, Sort::rational,
                                    Sort::boolean};
constexpr int box_size = 2;

struct Set {
  std::vector<Value> cells;
  std::vector<Value> path;
  operator ValueSet() const { return {cells, path}; }
};

class SolverTest : public testing::Test {
 protected:
  static Value n(std::int64_t number) { return Value::small(number); }
  Value equal(Value a, Value b) { return terms.compare(TermKind::equal, a, b); }
  Value less(Value a, Value b) { return terms.compare(TermKind::less, a, b); }
  Value at_most(Value a, Value b) { return terms.compare(TermKind::less_equal, a, b); }
  Value apply(Op op, Value a, Value b) { return terms.apply(op, Sort::integer, a, b); }
  Answer ask(const std::vector<Value>& formulas) {
    return solver.satisfiable({}, terms.conjunction(formulas));
  }
  std::string show(const std::vector<Value>& path) {
    return to_string(terms.conjunction(path), Sort::boolean);
  }

  std::uint64_t counter(const std::string& name) const {
    Counters counters;
    solver.count(counters);
    return counters.at("solver." + name);
  }

  /// By trying each value in the box for each of `symbols`.
  Rows enumerate(const Set& set, const std::vector<Value>& symbols) {
    Rows rows;
    std::vector<Value> values = set.cells;
    values.push_back(terms.conjunction(set.path));
    const std::function<void(std::size_t, const std::vector<Value>&)> fill = [&](std::size_t at,
                                                                                 const auto& now) {
      if (now.back().is_false()) return;
      if (at == symbols.size()) {
        std::vector<std::uint64_t> row;
        for (std::size_t i = 0; i + 1 < now.size(); ++i) row.push_back(now[i].bits());
        rows.insert(row);
        return;
      }
      const bool boolean = symbols[at].sort() == Sort::boolean;
      for (int value = boolean ? 0 : -box_size; value <= (boolean ? 1 : box_size); ++value) {
        std::vector<Value> next = now;
        terms.substitute(next, [&](Value symbol) { return symbol == symbols[at] ? n(value) : symbol; });
        fill(at + 1, next);
      }
    };
    fill(0, values);
    return rows;
  }

  /// The formula that the cells of `set` equal `row`.
  Value has_row(const Set& set, const std::vector<std::uint64_t>& row) {
    std::vector<Value> parts;
    for (std::size_t i = 0; i < row.size(); ++i)
      parts.push_back(equal(set.cells[i], Value::from_bits(row[i])));
    return terms.conjunction(parts);
  }

  Set random_set(RandomTerms& random, bool boxed) {
    Set set{{random.number(), random.number(1)}, boxed ? random.box(box_size) : std::vector<Value>{}};
    for (int i = random.between(0, 4); i > 0; --i) {
      const Value guard = random.formula();
      if (solver.satisfiable(set.path, guard) == Answer::yes) append_conjuncts(guard, set.path);
    }
    return set;
  }

  /// By one quantified question to Z3. The sets may share symbols.
  Answer z3_finds_row_outside(const Set& outer, const Set& inner) {
    std::vector<Value> body = outer.path;
    body.insert(body.end(), outer.cells.begin(), outer.cells.end());
    std::vector<Value> symbols;
    terms.collect_symbols(body, symbols);
    const auto bind = [](Value symbol) { return Value::bound(symbol.number(), symbol.sort()); };
    terms.substitute(body, bind);
    for (std::size_t i = 0; i < inner.cells.size(); ++i) {
      body[outer.path.size() + i] = equal(body[outer.path.size() + i], inner.cells[i]);
    }
    Value inside = terms.conjunction(body);
    for (const Value symbol : symbols) inside = terms.quantified(TermKind::exists, bind(symbol), inside);
    return z3.decide(std::vector{terms.conjunction(inner.path), terms.negation(inside)});
  }

  Model model;
  Terms terms;
  Solver solver{model, terms};
  Z3Solver z3{terms};
  const Value x = Value::symbol(0, Sort::integer);
  const Value y = Value::symbol(1, Sort::integer);
  const Value z = Value::symbol(2, Sort::integer);
  const Value p = Value::symbol(3, Sort::rational);
  const Value q = Value::symbol(4, Sort::rational);
};

TEST_F(SolverTest, GuardsAndZ3AgreeWithEnumeration) {
  for (unsigned seed = 0; seed < 240; ++seed) {
    RandomTerms random(terms, seed, seed % 16 == 0 ? Shape::any : static_cast<Shape>(seed % 3), whole_sorts);
    Set set = random_set(random, true);
    const Value guard = random.formula();
    const Answer answer = solver.satisfiable(set.path, guard);
    set.path.push_back(guard);
    const Answer expected = enumerate(set, random.symbols).empty() ? Answer::no : Answer::yes;
    ASSERT_EQ(answer, expected) << show(set.path);
    ASSERT_EQ(z3.decide(set.path), expected) << show(set.path);
  }
}

TEST_F(SolverTest, UnboundedLinearGuardsAgreeWithZ3AndSeldomNeedIt) {
  int refused = 0;
  for (unsigned seed = 0; seed < 240; ++seed) {
    const std::vector<Sort>& sorts = seed % 3 == 0   ? whole_sorts
                                     : seed % 3 == 1 ? rational_sorts
                                                     : mixed_sorts;
    // Numbers past 64 share their bit with lower ones.
    RandomTerms random(terms, seed, static_cast<Shape>(seed % 2), sorts, seed % 5 == 0 ? 62 : 0);
    std::vector<Value> path;
    for (int step = 0; step < 10; ++step) {
      const Value guard = random.formula();
      const Answer answer = solver.satisfiable(path, guard);
      const std::vector<Value> whole{terms.conjunction(path), guard};
      ASSERT_EQ(answer, z3.decide(whole)) << show(whole);
      answer == Answer::yes ? append_conjuncts(guard, path) : void(++refused);
    }
  }
  EXPECT_GT(refused, 200);
  EXPECT_LT(counter("z3_guards") * 50, counter("guards"));
}

TEST_F(SolverTest, GuardsOnALongPathAgreeWithZ3AndSeldomNeedIt) {
  std::vector<Value> path;
  int refused = 0;
  for (std::uint32_t step = 0; step < 170; ++step) {
    const Value last = Value::symbol(step + 1, Sort::integer);
    path.push_back(less(last, Value::symbol(step + 2, Sort::integer)));
    if (step < 110) continue;
    RandomTerms random(terms, step, Shape::differences, std::vector(3, Sort::integer), step);
    // Now and then the guard is about the whole chain, which no change to its end can settle.
    const Value guard =
        step % 10 == 0 ? less(last, terms.add(y, n(step % 20 == 0 ? 50 : 900))) : random.formula();
    const Answer answer = solver.satisfiable(path, guard);
    path.push_back(guard);
    ASSERT_EQ(answer, z3.decide(path)) << step;
    refused += answer == Answer::no;
    if (answer == Answer::no || step % 3 == 0) path.pop_back();
  }
  EXPECT_GT(refused, 5);
  EXPECT_LT(counter("z3_guards"), 25U);
  apply_valuation(terms, solver.solve(path).value(), path);
  EXPECT_TRUE(std::ranges::all_of(path, &Value::is_true));
}

TEST_F(SolverTest, ProjectionKeepsTheSetOfIntegerRows) {
  for (unsigned seed = 0; seed < 120; ++seed) {
    RandomTerms random(terms, seed, static_cast<Shape>(seed % 3), whole_sorts);
    Set set = random_set(random, true);
    const Rows rows = enumerate(set, random.symbols);
    SCOPED_TRACE(show(set.path));
    solver.project(set.cells, set.path, Merge::subsume);
    std::vector<Value> another = set.path;
    for (const auto& row : rows) {
      ASSERT_EQ(solver.satisfiable(set.path, has_row(set, row)), Answer::yes) << show(set.path);
      another.push_back(terms.negation(has_row(set, row)));
    }
    ASSERT_EQ(z3.decide(another), Answer::no) << show(set.path);
  }
}

TEST_F(SolverTest, ProjectionAndInclusionOfRationalsAgreeWithZ3) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    RandomTerms random(terms, seed, static_cast<Shape>(seed % 2), rational_sorts);
    const Set before = random_set(random, seed % 3 == 0);
    Set after = before;
    solver.project(after.cells, after.path, Merge::subsume);
    ASSERT_EQ(z3_finds_row_outside(before, after), Answer::no)
        << show(before.path) << " to " << show(after.path);
    ASSERT_EQ(z3_finds_row_outside(after, before), Answer::no)
        << show(before.path) << " to " << show(after.path);

    RandomTerms other_random(terms, seed + 1000, Shape::differences, rational_sorts, 10);
    const Set other = random_set(other_random, true);
    ASSERT_EQ(solver.includes(after, other) == Answer::yes,
              z3_finds_row_outside(before, other) == Answer::no);
  }
  EXPECT_EQ(counter("z3_questions"), 0U);
}

TEST_F(SolverTest, InclusionAgreesWithEnumeration) {
  int included = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    RandomTerms first(terms, seed, static_cast<Shape>(seed % 3), whole_sorts);
    RandomTerms second(terms, seed % 2 == 0 ? seed : seed + 1000, static_cast<Shape>(seed % 3), whole_sorts,
                       10);
    std::array sets{random_set(first, true), random_set(second, true)};
    const Value narrower = second.atom();
    if (solver.satisfiable(sets[1].path, narrower) == Answer::yes) append_conjuncts(narrower, sets[1].path);
    const std::array rows{enumerate(sets[0], first.symbols), enumerate(sets[1], second.symbols)};
    for (Set& set : sets) solver.project(set.cells, set.path, Merge::subsume);
    for (const int outer : {0, 1}) {
      const bool expected = std::ranges::includes(rows[outer], rows[1 - outer]);
      const Answer answer = solver.includes(sets[outer], sets[1 - outer]);
      if (answer != Answer::unknown) ASSERT_EQ(answer == Answer::yes, expected) << "seed " << seed;
      included += answer == Answer::yes ? 1 : 0;
    }
  }
  EXPECT_GT(included, 80);
  EXPECT_LT(counter("open_inclusions"), 5U);
}

TEST_F(SolverTest, TheSieveRulesOutManyCoversAndNoTrueOne) {
  std::vector<Set> sets;
  for (unsigned seed = 0; seed < 40; ++seed) {
    RandomTerms random(terms, seed, Shape::linear, seed % 2 == 0 ? rational_sorts : whole_sorts, 4 * seed);
    Set& set = sets.emplace_back(random_set(random, seed % 2 == 1));
    solver.project(set.cells, set.path, Merge::subsume);
  }
  CoverSieve sieve(terms);
  int ruled_out = 0;
  for (const Set& node : sets) {
    sieve.next_node();
    for (Word cover = 0; cover < sets.size(); ++cover) {
      const bool included = &sets[cover] == &node || solver.includes(sets[cover], node) == Answer::yes;
      if (sieve.rules_out({&cover, 1})) {
        ASSERT_FALSE(included);
        ++ruled_out;
      } else if (!included) {
        sieve.note_failure({&cover, 1}, sets[cover], node);
      }
    }
  }
  EXPECT_GT(ruled_out, 200);
}

TEST_F(SolverTest, SolutionsSatisfyTheirFormulas) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    RandomTerms random(terms, seed, static_cast<Shape>(seed % 3), mixed_sorts);
    std::vector<Value> path = random_set(random, seed % 2 == 0).path;
    const std::optional<Valuation> solution = solver.solve(path);
    ASSERT_TRUE(solution) << show(path);
    for (const auto& [number, value] : *solution) {
      EXPECT_TRUE(mixed_sorts[number] == Sort::rational || value.sort() == Sort::integer);
    }
    apply_valuation(terms, *solution, path);
    ASSERT_TRUE(terms.conjunction(path).is_true());
  }
  EXPECT_LT(counter("z3_questions"), 20U);
}

TEST_F(SolverTest, AvoidableAgreesWithEnumeration) {
  for (unsigned seed = 0; seed < 90; ++seed) {
    RandomTerms random(terms, seed, static_cast<Shape>(seed % 3),
                       {Sort::integer, Sort::integer, Sort::integer});
    std::vector<Value> path = random.box(box_size);
    const Value input_in_box = terms.conjunction(std::span(path).last(2));
    path.resize(4);
    const std::vector<Value> conditions{terms.both(input_in_box, terms.both(random.atom(), random.atom())),
                                        terms.both(input_in_box, random.formula())};
    const Set moving{{x, y}, {terms.disjunction(conditions)}};
    const bool stuck = enumerate(moving, random.symbols).size() < enumerate({{x, y}, {}}, {x, y}).size();
    ASSERT_EQ(solver.avoidable(path, Value::boolean(true), conditions, 2), stuck ? Answer::yes : Answer::no)
        << seed;
  }
}

TEST_F(SolverTest, ADeadSymbolLeavesWhatItImplied) {
  Set rational{{p, q},
               {less(p, Value::symbol(5, Sort::rational)), less(Value::symbol(5, Sort::rational), q)}};
  solver.project(rational.cells, rational.path, Merge::equal);
  EXPECT_EQ(rational.path, std::vector{less(p, q)});

  Set whole{{x, y}, {less(x, z), less(z, y), less(p, q)}};
  solver.project(whole.cells, whole.path, Merge::equal);
  EXPECT_EQ(whole.path, std::vector{less(terms.add(x, n(1)), y)});
}

TEST_F(SolverTest, EqualSetsAreWrittenAlike) {
  Set shifted{{terms.add(x, n(1)), y},
              {at_most(n(0), x), at_most(n(-5), x), at_most(y, n(3)), at_most(n(3), y)}};
  solver.project(shifted.cells, shifted.path, Merge::equal);
  EXPECT_EQ(shifted.cells, (std::vector{x, n(3)}));
  EXPECT_EQ(shifted.path, std::vector{at_most(n(1), x)});
}

TEST_F(SolverTest, AnIntegerIsEliminatedOnlyWhereItLeavesNoGaps) {
  for (int factor = 2; factor <= 5; ++factor) {
    for (int width = 0; width <= factor; ++width) {
      const Value multiple = terms.multiply(n(factor), y);
      Set set{{x}, {at_most(multiple, x), at_most(x, terms.add(multiple, n(width)))}};
      solver.project(set.cells, set.path, Merge::equal);
      EXPECT_EQ(set.path.empty() && set.cells[0].is_symbol(), width >= factor - 1);
      EXPECT_EQ(solver.satisfiable(set.path, equal(set.cells[0], n(-1))) == Answer::yes, width >= factor - 1);
    }
  }
}

TEST_F(SolverTest, InclusionSeesGapsBetweenIntegers) {
  const Set even{{terms.multiply(n(2), x)}, {}};
  EXPECT_EQ(solver.includes(even, Set{{terms.multiply(n(4), y)}, {}}), Answer::yes);
  EXPECT_EQ(solver.includes(even, Set{{y}, {at_most(n(0), y)}}), Answer::no);
  EXPECT_EQ(solver.includes(Set{{x}, {}}, Set{{p}, {}}), Answer::no);

  const Set coins{{terms.add(terms.multiply(n(3), x), terms.multiply(n(5), y))},
                  {at_most(n(0), x), at_most(n(0), y)}};
  EXPECT_EQ(solver.includes(coins, Set{{z}, {at_most(n(8), z)}}), Answer::yes);
  EXPECT_EQ(solver.includes(coins, Set{{z}, {at_most(n(7), z)}}), Answer::no);
}

TEST_F(SolverTest, DivisionRoundsTowardsZero) {
  for (const auto [a, b] : {std::pair{7, 2}, {-7, 2}, {7, -2}, {-7, -2}, {-6, 3}}) {
    for (const Value divisor : {n(b), y}) {
      const Value right = terms.both(equal(apply(Op::divide, x, divisor), n(a / b)),
                                     equal(apply(Op::remainder, x, divisor), n(a % b)));
      for (const bool wanted : {true, false}) {
        const std::vector formulas{equal(x, n(a)), equal(y, n(b)), wanted ? right : terms.negation(right)};
        EXPECT_EQ(ask(formulas), wanted ? Answer::yes : Answer::no) << show(formulas);
        EXPECT_EQ(z3.decide(formulas), wanted ? Answer::yes : Answer::no) << show(formulas);
      }
    }
  }
}

TEST_F(SolverTest, NumbersHaveNoLimit) {
  const Value large = terms.number("18446744073709551616");
  EXPECT_EQ(ask({equal(x, large), equal(x, n(0))}), Answer::no);
  const Value near = n(Value::max_small);
  const std::vector formulas{less(terms.multiply(near, x), y), less(terms.multiply(near, y), z),
                             less(near, x)};
  EXPECT_EQ(ask(formulas), Answer::yes);
  EXPECT_EQ(solver.solve(std::vector{equal(terms.multiply(n(3), p), large)})->at(3),
            terms.number("18446744073709551616/3"));
}

TEST_F(SolverTest, BitOperatorsHaveUnlimitedWidth) {
  EXPECT_EQ(ask({equal(apply(Op::bit_and, x, y), n(1000)), equal(apply(Op::bit_xor, x, y), n(7))}),
            Answer::yes);
  EXPECT_EQ(ask({at_most(n(0), x), less(x, apply(Op::bit_and, x, y))}), Answer::no);
  EXPECT_EQ(ask({equal(apply(Op::shift_left, n(3), x), n(3072))}), Answer::yes);
  EXPECT_EQ(ask({equal(apply(Op::bit_or, x, n(1)), terms.multiply(n(2), y))}), Answer::no);
}

TEST_F(SolverTest, SolvesTexts) {
  const Value name = Value::symbol(0, Sort::text);
  const Value greeting = terms.apply(Op::add, Sort::text, terms.text("hi "), name);
  const Value named = terms.equal(greeting, terms.text("hi \"\\u{41}\xc3\xa9"), Sort::text);
  EXPECT_EQ(solver.solve(std::vector{named})->at(0), terms.text("\"\\u{41}\xc3\xa9"));
  EXPECT_EQ(ask({named, terms.equal(name, Value(), Sort::text)}), Answer::no);
}

TEST_F(SolverTest, AnIrrationalSolutionIsNoSolution) {
  EXPECT_NE(ask({equal(terms.multiply(p, p), n(2))}), Answer::yes);
  EXPECT_EQ(ask({equal(terms.multiply(p, p), n(4))}), Answer::yes);
}

TEST_F(SolverTest, AHardQuestionEndsAsUnknown) {
  const auto cube = [&](Value value) { return terms.multiply(value, terms.multiply(value, value)); };
  const Value cubes = equal(terms.add(cube(x), terms.add(cube(y), cube(z))), n(33));
  EXPECT_EQ(ask({cubes}), Answer::unknown);
  EXPECT_EQ(ask({cubes}), Answer::unknown);
  EXPECT_EQ(counter("unknown"), 2U);
  EXPECT_EQ(counter("z3_guards"), 1U);
  EXPECT_EQ(ask({equal(terms.multiply(x, y), n(6)), less(n(1), x), less(x, y)}), Answer::yes);

  Value power = x;
  for (int i = 0; i < 40; ++i) power = terms.add(terms.multiply(power, power), y);
  EXPECT_EQ(ask({equal(power, z)}), Answer::unknown);
}

}  // namespace
}  // namespace trawl
