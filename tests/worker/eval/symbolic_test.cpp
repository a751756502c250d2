#include <gtest/gtest.h>

#include "common/node/layout.hpp"
#include "tests/worker/eval/sketch.hpp"

namespace trawl {
namespace {

struct Symbolic : testing::Test, Sketch {
  VarId x = variable("x");
  VarId y = variable("y");
  StmtId input = b.fresh(x);
  StmtId positive = b.assume(b.binary(Op::less, b.constant(0), b.load(x)));

  /// The one node that each statement gives from zero.
  std::vector<std::vector<Word>> nodes(Merge merge, const std::vector<StmtId>& statements) {
    model.init = b.choice(statements);
    if (model.step == none<StmtId>) model.step = b.skip();
    stepper = make_evaluating_stepper(model, merge);
    Expansion expansion;
    stepper->initial(0, expansion);
    EXPECT_EQ(expansion.child_count, statements.size());
    return nodes_of(model, expansion);
  }

  /// A value of `x` for which `step` is stuck after `input`, if the stepper reports a deadlock.
  std::optional<Value> stuck_at(StmtId step) {
    model.step = step;
    model.deadlock = site("deadlock");
    const auto root = nodes(Merge::subsume, {input});
    Expansion expansion;
    stepper->expand(std::array{Parent{root[0].data(), 0}}, expansion);

    Evaluator evaluator(model, Merge::subsume);
    const Context context = evaluator.unpack(root[0].data());
    const auto witness =
        evaluator.witness(context, evaluator.deadlock(context, evaluator.run(step, context)));
    EXPECT_EQ(expansion.findings.size(), witness ? 1U : 0U);
    return witness ? std::optional(evaluator.under(*witness, context.cells[0])) : std::nullopt;
  }

  std::unique_ptr<Stepper> stepper;
};

TEST_F(Symbolic, GuardsSplitOnlyWhereBothSidesCanHold) {
  EXPECT_EQ(outcomes(seq({input, positive, when(x, Op::less, 1)})), Lines{});
  const StmtId branch = b.branch(is(x, Op::less, 1), set(y, 1), set(y, 2));
  EXPECT_EQ(outcomes(seq({input, branch})), (Lines{"x=$0 y=1 [$0 <= 0]", "x=$0 y=2 [$0 >= 1]"}));
  EXPECT_EQ(outcomes(seq({input, positive, branch})), Lines{"x=$0 y=2 [$0 >= 1]"});
  EXPECT_EQ(outcomes(seq({input, positive, b.select(b.load(x), {{0, set(y, 1)}, {3, set(y, 2)}}, b.fail())})),
            Lines{"x=$0 y=2 [$0 >= 1] [$0 == 3]"});
  EXPECT_EQ(outcomes(b.fresh(variable("r", {0, 9}))), Lines{"r=$0 [$0 >= 0] [$0 <= 9]"});
}

TEST_F(Symbolic, ChecksAreJudgedWhenThePathEnds) {
  const StmtId check = b.check(is(x, Op::not_equal, 0), site("zero"));
  EXPECT_EQ(outcomes(seq({input, check})), Lines{"x=$0 !zero"});
  EXPECT_EQ(outcomes(seq({input, check, positive})), Lines{"x=$0 [$0 >= 1]"});
}

TEST_F(Symbolic, FaultsTakeOnlyTheirValues) {
  const ExprId quotient = b.binary(Op::divide, b.constant(6), b.load(x));
  EXPECT_EQ(outcomes(seq({input, b.assign(y, quotient)})),
            (Lines{"x=$0 [$0 == 0] !division by zero faulted", "x=$0 y=6 / $0 [$0 != 0]"}));
  const Lines lazy = outcomes(seq({input, b.assume(b.binary(Op::logical_or, is(x, Op::less, 1), quotient))}));
  ASSERT_EQ(lazy.size(), 1U);
  EXPECT_FALSE(lazy[0].ends_with("faulted"));

  const VarId a = array("a", 2);
  EXPECT_EQ(outcomes(seq({input, positive, b.assign(a, b.load(x), b.constant(4))})).size(), 2U);
  EXPECT_EQ(outcomes(seq({input, positive, when(x, Op::less, 2), b.assign(a, b.load(x), b.constant(4)),
                          b.assume(b.binary(Op::not_equal, b.load(a, b.load(x)), b.constant(4)))})),
            Lines{});
}

TEST_F(Symbolic, PreferNegatesAndOrElseDoesNot) {
  EXPECT_EQ(outcomes(seq({input, b.or_else(positive, set(y, 1))})), Lines{"x=$0 [$0 >= 1]"});
  EXPECT_EQ(outcomes(seq({input, b.probe(positive, set(y, 1), set(y, 2))})), Lines{"x=$0 y=1"});
  EXPECT_EQ(outcomes(seq({input, b.prefer(positive, b.prefer(when(x, Op::equal, 5), set(y, 1)))})),
            (Lines{"x=$0 [$0 >= 1]", "x=$0 y=1 [$0 <= 0]"}));
  EXPECT_EQ(outcomes(seq({input, b.prefer(b.choice({positive, b.skip()}), set(y, 1))})),
            (Lines{"x=$0 [$0 >= 1]", "x=$0"}));
  EXPECT_EQ(outcomes(b.prefer(seq({input, positive}), b.fresh(y))),
            (Lines{"x=$0 [$0 >= 1]", "y=$1 [$0 <= 0]"}));
  const VarId digit = variable("d", {0, 9});
  EXPECT_EQ(
      outcomes(b.prefer(seq({b.fresh(digit), b.assign(x, b.load(digit)), when(x, Op::less, 10)}), set(y, 1)))
          .size(),
      1U);
}

TEST_F(Symbolic, RendezvousJoinsGuards) {
  const LinkId l = link();
  const StmtId sender = seq({input, positive, offer(l, b.load(x))});
  EXPECT_EQ(outcomes(meet(0, {sender, seq({accept(l, y), when(y, Op::less, 1)})})), Lines{});
  EXPECT_EQ(outcomes(meet(0, {sender, seq({accept(l, y), b.or_else(when(y, Op::less, 1), bump(y))})})),
            Lines{"x=$0 y=$0 + 1 [$0 >= 1]"});
  EXPECT_EQ(outcomes(seq({input, together(0, {positive, when(x, Op::less, 1)})})), Lines{});
}

TEST_F(Symbolic, ClocksTextsAndLargeNumbers) {
  const VarId c = variable("c", {}, Sort::rational, Role::clock);
  const VarId t = variable("t", {}, Sort::text);
  const StmtId elapse = b.add({.kind = StmtKind::elapse, .exprs = {b.number("1/2", Sort::rational)}});
  const StmtId append = b.assign(t, b.binary(Op::add, b.load(t), b.text("ab")));
  const ExprId huge = b.binary(Op::shift_left, b.constant(-1), b.constant(70));
  EXPECT_EQ(outcomes(seq({elapse, elapse, elapse, append, append, b.assign(x, huge), set(y, -300)})),
            Lines{R"(x=-1180591620717411303424 y=-300 c=3/2 t="abab")"});
  for (const Merge merge : {Merge::none, Merge::subsume}) {
    Evaluator evaluator(model, merge);
    Context context = evaluator.run(model.step, evaluator.zero()).list[0].context;
    context.cells[evaluator.cells().first[c]] = Value();
    EXPECT_EQ(evaluator.unpack(evaluator.pack(context).data()).cells, context.cells);
  }
}

TEST_F(Symbolic, Quantifiers) {
  const VarId k = variable("k", {}, Sort::integer, Role::scratch);
  const StmtId even =
      b.assume(b.quantified(Op::exists, k, b.binary(Op::equal, is(k, Op::multiply, 2), b.load(x))));
  EXPECT_EQ(outcomes(seq({b.choice({set(x, 3), set(x, 4)}), even})), Lines{"x=4"});
  EXPECT_EQ(outcomes(seq({input, even, when(x, Op::equal, 3)})), Lines{});
  EXPECT_EQ(outcomes(seq({input, even, when(x, Op::equal, 4)})).size(), 1U);
}

TEST_F(Symbolic, LoopsBranchUpToALimit) {
  const StmtId count = loop([&](StmtId again) {
    return b.branch(b.binary(Op::less, b.load(y), b.load(x)), seq({bump(y), again}), b.skip());
  });
  EXPECT_EQ(outcomes(seq({input, when(x, Op::less, 21), count})).size(), 21U);
  EXPECT_TRUE(search(seq({input, count})).first.contains("open.a loop splits too often in one step"));
  EXPECT_EQ(outcomes(seq({input, loop([&](StmtId again) {
                            return seq({positive, again});
                          })})),
            Lines{"endless loop"});
  const StmtId square = b.assign(x, b.binary(Op::multiply, b.load(x), b.load(x)));
  for (const StmtId start : {input, set(x, 3)}) {
    EXPECT_TRUE(search(seq({start, loop([&](StmtId again) {
                              return seq({square, again});
                            })}))
                    .first.contains("open.a value grew too large"));
  }
}

TEST_F(Symbolic, DeadlockForSomeValues) {
  EXPECT_EQ(stuck_at(when(x, Op::not_equal, 7)), Value::small(7));
  EXPECT_EQ(stuck_at(b.choice({positive, when(x, Op::less, 1)})), std::nullopt);
  const StmtId above = seq({b.fresh(y), b.assume(b.binary(Op::less, b.load(x), b.load(y)))});
  EXPECT_EQ(stuck_at(above), std::nullopt);
  EXPECT_EQ(
      stuck_at(b.choice({seq({above, when(y, Op::less, 4)}), b.assume(b.negation(is(x, Op::less, 4)))})),
      Value::small(3));
  model.valid_end = is(x, Op::not_equal, 2);
  EXPECT_EQ(stuck_at(b.fail()), Value::small(2));
  EXPECT_EQ(stuck_at(when(x, Op::not_equal, 7)), std::nullopt);
}

TEST_F(Symbolic, EqualSetsPackAlike) {
  const StmtId dead = seq({b.fresh(y), when(y, Op::less, 3)});
  const auto packed =
      nodes(Merge::equal, {seq({input, b.fresh(y), positive}), seq({dead, b.fresh(y), input, positive})});
  EXPECT_EQ(packed[0], packed[1]);
}

TEST_F(Symbolic, MergingDoesNotChangeWhatIsSure) {
  model.step = b.assume(b.unary(Op::surely, is(x, Op::equal, 3)));
  for (const Merge merge : {Merge::none, Merge::equal, Merge::subsume}) {
    const auto packed = nodes(merge, {seq({input, when(x, Op::equal, 3)}), set(x, 3)});
    Expansion expansion;
    stepper->expand(std::array{Parent{packed[0].data(), 0}, Parent{packed[1].data(), 1}}, expansion);
    ASSERT_EQ(expansion.child_count, 1U);
    EXPECT_EQ(*expansion.children.begin(), 1U);
  }
}

TEST_F(Symbolic, AConstantSharesItsKeyWithWhatCoversIt) {
  const std::vector starts{seq({input, positive}), set(x, 3), set(x, 0), seq({set(x, 3), set(y, 1)})};
  const auto packed = nodes(Merge::subsume, starts);
  const auto key = [&](int i) { return NodeFormat{}.key(packed[i].data()); };
  EXPECT_TRUE(std::ranges::equal(key(0), key(1)));
  EXPECT_FALSE(std::ranges::equal(key(1), key(3)));
  EXPECT_TRUE(stepper->covers(packed[0].data(), packed[1].data()));
  EXPECT_FALSE(stepper->covers(packed[1].data(), packed[0].data()));
  EXPECT_FALSE(stepper->covers(packed[0].data(), packed[2].data()));

  // The narrow node takes the second child of each of these, which the wide one never does.
  const StmtId large = b.assume(b.negation(is(x, Op::less, 9)));
  for (const StmtId step :
       {b.or_else(large, set(y, 1)), b.probe(large, b.skip(), set(y, 1)), together(1, {large, set(y, 1)}),
        b.assume(b.unary(Op::surely, is(x, Op::less, 9)))}) {
    model.step = step;
    const auto apart = nodes(Merge::subsume, starts);
    EXPECT_FALSE(stepper->covers(apart[0].data(), apart[1].data()));
  }
}

}  // namespace
}  // namespace trawl
