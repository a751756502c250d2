#include <gtest/gtest.h>

#include <set>

#include "tests/worker/eval/sketch.hpp"

namespace trawl {
namespace {

struct Concrete : testing::Test, Sketch {
  static constexpr Range wide{-100'000'000, 100'000'000};
  VarId x = variable("x", wide);
  VarId y = variable("y", wide);
  VarId z = variable("z", wide);
  StmtId x_is_1_or_2 = b.choice({set(x, 1), set(x, 2)});
  StmtId failing_check = b.check(b.boolean(false), site("check"));
  StmtId fault = b.fault(site("fault"));
};

TEST_F(Concrete, SequenceAndChoice) {
  EXPECT_EQ(outcomes(b.skip()), Lines{""});
  EXPECT_EQ(outcomes(b.fail()), Lines{});
  EXPECT_EQ(outcomes(seq({x_is_1_or_2, b.choice({set(y, -1), bump(x)})})),
            (Lines{"x=1 y=-1", "x=2", "x=2 y=-1", "x=3"}));
  EXPECT_EQ(outcomes(seq({b.choice({seq({fire("a"), set(x, 1)}), seq({fire("b"), set(x, 2)})}),
                          when(x, Op::equal, 2)})),
            Lines{"x=2 >b"});
}

TEST_F(Concrete, BranchSelectAndRun) {
  EXPECT_EQ(outcomes(seq({x_is_1_or_2, b.branch(is(x, Op::less, 2), set(y, 5), set(z, 5))})),
            (Lines{"x=1 y=5", "x=2 z=5"}));
  EXPECT_EQ(outcomes(seq({x_is_1_or_2, b.select(b.load(x), {{0, fault}, {2, set(y, 2)}}, set(z, 9))})),
            (Lines{"x=1 z=9", "x=2 y=2"}));
  const MachineId machine = b.machine("m", "m", 3);
  model.machines[machine].locations[1].moves = b.go(machine, 2);
  EXPECT_EQ(outcomes(b.run(machine)), Lines{});
  EXPECT_EQ(outcomes(seq({b.go(machine, 1), b.run(machine), set(x, 1)})), Lines{"x=1 m=2"});
}

TEST_F(Concrete, FindingsBelongToOutcomes) {
  EXPECT_EQ(outcomes(seq({failing_check, x_is_1_or_2})), (Lines{"x=1 !check", "x=2 !check"}));
  EXPECT_EQ(outcomes(seq({failing_check, refuse()})), Lines{});
  EXPECT_EQ(outcomes(seq({fire("t"), fault, refuse()})), Lines{">t !fault faulted"});
  EXPECT_EQ(outcomes(seq({set(x, 1), stop(), refuse()})), Lines{"x=1"});
}

TEST_F(Concrete, ExpressionsFaultLazily) {
  const VarId a = array("a", 2, wide);
  const ExprId element = b.load(a, b.load(x));
  EXPECT_EQ(outcomes(seq({x_is_1_or_2, b.assign(a, b.load(x), b.constant(4)), b.assign(y, element)})),
            (Lines{"x=1 y=4 a1=4", "x=2 !array index out of range faulted"}));
  EXPECT_EQ(outcomes(seq({x_is_1_or_2, b.assign(y, b.binary(Op::logical_or, is(x, Op::equal, 2), element))})),
            (Lines{"x=1", "x=2 y=1"}));
  EXPECT_EQ(outcomes(b.assign(y, b.binary(Op::remainder, b.constant(1), b.load(x)))),
            Lines{"!division by zero faulted"});
  EXPECT_EQ(outcomes(seq({set(x, -1), b.assume(b.binary(Op::shift_left, b.constant(1), b.load(x)))})),
            Lines{"x=-1 !shift count out of range faulted"});
}

TEST_F(Concrete, OrElseLooksAtItsFirstChildOnly) {
  EXPECT_EQ(outcomes(b.or_else(x_is_1_or_2, set(y, 1))), (Lines{"x=1", "x=2"}));
  EXPECT_EQ(outcomes(b.or_else(seq({set(x, 1), refuse()}), set(y, 1))), Lines{"y=1"});
  EXPECT_EQ(outcomes(seq({b.or_else(set(x, 1), set(y, 1)), when(y, Op::equal, 1)})), Lines{});
  EXPECT_EQ(outcomes(b.prefer(seq({fault, refuse()}), set(y, 1))), Lines{"!fault faulted"});
  EXPECT_EQ(outcomes(b.or_else(b.or_else(refuse(), seq({stop(), refuse()})), set(y, 1))), Lines{""});
}

TEST_F(Concrete, ProbeLeavesNothingBehind) {
  const auto probed = [&](StmtId attempt) { return outcomes(b.probe(attempt, set(y, 1), set(y, 2))); };
  EXPECT_EQ(probed(seq({fire("t"), failing_check, x_is_1_or_2})), Lines{"y=1"});
  EXPECT_EQ(probed(seq({x_is_1_or_2, refuse()})), Lines{"y=2"});
  EXPECT_EQ(probed(fault), Lines{"y=1"});
  EXPECT_EQ(probed(b.probe(set(x, 1), refuse(), b.skip())), Lines{"y=2"});
  EXPECT_EQ(probed(together(0, {fault, set(x, 1)})), Lines{"y=1"});
  EXPECT_EQ(probed(loop([&](StmtId again) { return again; })), Lines{"y=1"});
  EXPECT_EQ(outcomes(b.or_else(b.probe(set(x, 1), refuse(), b.skip()), set(z, 1))), Lines{"z=1"});
}

TEST_F(Concrete, QueueOperationsAndMarksAreTransparent) {
  const auto wrapped = [&](StmtKind kind, StmtId child) {
    return b.add({.kind = kind, .exprs = {b.constant(0), b.boolean(true)}, .children = {child}});
  };
  EXPECT_EQ(outcomes(seq({wrapped(StmtKind::append, bump(x)), b.add({.kind = StmtKind::pass_accepting}),
                          wrapped(StmtKind::take, bump(x))})),
            Lines{"x=2"});
}

TEST_F(Concrete, ScratchIsZeroAfterAStep) {
  const VarId scratch = variable("s", wide, Sort::integer, Role::scratch);
  EXPECT_EQ(outcomes(seq({together(0, {set(scratch, 3), set(scratch, 4)}), b.assign(x, b.load(scratch))})),
            Lines{"x=4"});
}

TEST_F(Concrete, ValuesOfSixtyFourBitsArePacked) {
  const VarId big = variable("big", {INT64_MIN + 1, INT64_MAX - 1});
  EXPECT_EQ(outcomes(set(big, INT64_MIN + 1)), Lines{"big=-9223372036854775807"});
  Evaluator evaluator(model);
  const Context context = evaluator.run(model.step, evaluator.zero()).list[0].context;
  EXPECT_EQ(evaluator.unpack(evaluator.pack(context).data()).cells, context.cells);
}

TEST_F(Concrete, Together) {
  EXPECT_EQ(outcomes(together(0, {x_is_1_or_2, b.assign(y, is(x, Op::add, 7))})),
            (Lines{"x=1 y=7", "x=2 y=7"}));
  EXPECT_EQ(outcomes(together(0, {x_is_1_or_2, set(x, 2), set(x, 0)})), Lines{"x=2"});
  EXPECT_EQ(outcomes(together(0, {set(x, 1), refuse()})), Lines{});
  EXPECT_EQ(outcomes(together(1, {seq({fire("a"), set(x, 1)}), refuse(), fire("b")})), Lines{"x=1 >a >b"});
  EXPECT_EQ(outcomes(together(1, {refuse(), refuse()})), Lines{});
  EXPECT_EQ(outcomes(together(1, {set(x, 1), fault})), Lines{"!fault faulted"});
  EXPECT_EQ(outcomes(seq({together(0, {x_is_1_or_2}), together(0, {b.choice({bump(y), bump(z)})})})),
            (Lines{"x=1 y=1", "x=1 z=1", "x=2 y=1", "x=2 z=1"}));
}

TEST_F(Concrete, RendezvousOfPairs) {
  const LinkId l = link();
  EXPECT_EQ(outcomes(meet(0, {accept(l, x), offer(l, 5), accept(l, y), set(z, 1)})),
            (Lines{"z=1", "x=5", "y=5"}));
  EXPECT_EQ(outcomes(meet(0, {b.choice({offer(l, 5), accept(l, x)})})), Lines{});
  EXPECT_EQ(
      outcomes(meet(0, {b.choice({offer(l, 1), offer(l, 2)}), seq({accept(l, x), when(x, Op::equal, 2)})})),
      Lines{"x=2"});
  EXPECT_EQ(outcomes(meet(0, {seq({accept(l, x), b.assign(z, b.load(y)), fire("r")}),
                              seq({set(y, 1), offer(l, 5), fire("s")})})),
            Lines{"x=5 y=1 >s >r"});
  EXPECT_EQ(outcomes(meet(0, {b.prefer(offer(l, 5), set(z, 1)), accept(l, x)})), (Lines{"z=1", "x=5"}));
  EXPECT_EQ(outcomes(meet(0, {b.probe(offer(l, 5), set(z, 1), set(z, 2)), accept(l, x)})), Lines{"z=2"});
  EXPECT_EQ(outcomes(meet(0, {seq({offer(l, 5), fault}), seq({accept(l, x), fire("r")})})),
            Lines{">r !fault faulted"});
  EXPECT_EQ(outcomes(meet(1, {offer(l, 5), b.choice({accept(l, x), set(y, 1)}), set(z, 1)})),
            (Lines{"x=5 z=1", "y=1 z=1"}));
}

TEST_F(Concrete, RendezvousInChains) {
  const LinkId l = link();
  const LinkId m = link();
  const LinkId n = link();
  const StmtId relay = seq({accept(l, x), offer(m, is(x, Op::add, 1))});
  EXPECT_EQ(outcomes(meet(0, {seq({offer(l, 5), accept(m, y)}), relay})), Lines{"x=5 y=6"});
  EXPECT_EQ(outcomes(meet(0, {accept(m, y), relay, offer(l, 5)})), Lines{"x=5 y=6"});
  EXPECT_EQ(outcomes(meet(0, {relay, offer(l, 5)})), Lines{});
  EXPECT_EQ(outcomes(meet(0, {offer(l, 5), relay, offer(n, 1), seq({accept(n, z), accept(m, y)})})),
            Lines{"x=5 y=6 z=1"});
  // The last two matches can come in either order, and make one outcome.
  const VarId w = variable("w", wide);
  EXPECT_EQ(outcomes(meet(0, {seq({offer(l, 5), offer(n, 1)}), relay, accept(m, y), accept(n, w)})),
            Lines{"x=5 y=6 w=1"});

  const StmtId inner = seq({set(z, 1), meet(0, {relay, accept(m, y)}), bump(z)});
  EXPECT_EQ(outcomes(meet(0, {inner, offer(l, 5)})), Lines{"x=5 y=6 z=2"});
  EXPECT_EQ(outcomes(meet(0, {seq({meet(0, {relay, offer(l, 5)}), bump(z)}), accept(m, y)})),
            Lines{"x=5 y=6 z=1"});
  EXPECT_EQ(outcomes(meet(0, {together(0, {accept(l, x), set(y, 1)}), offer(l, 5)})), Lines{"x=5 y=1"});
}

TEST_F(Concrete, RendezvousOfMany) {
  const LinkId ready = link(Link::Kind::all_ready);
  EXPECT_EQ(outcomes(meet(0, {accept(ready, x), offer(ready, 5),
                              b.choice({accept(ready, y), accept(ready, z)}), refuse()})),
            (Lines{"x=5 y=5", "x=5 z=5"}));
  EXPECT_EQ(outcomes(meet(0, {offer(ready, 5), refuse()})), Lines{});
  const LinkId two = link(Link::Kind::all, 2);
  EXPECT_EQ(outcomes(meet(0, {offer(two, 5), accept(two, x)})), Lines{});
  EXPECT_EQ(outcomes(meet(0, {offer(two, 5), accept(two, x), accept(two, y), accept(two, z)})),
            (Lines{"x=5 y=5", "x=5 z=5", "y=5 z=5"}));

  // One receiver gets to its wait only through another rendezvous.
  const LinkId l = link();
  const auto late = [&](LinkId many) {
    return outcomes(
        meet(0, {offer(many, 5), accept(many, x), seq({accept(l, z), accept(many, y)}), offer(l, 1)}));
  };
  EXPECT_EQ(late(two), Lines{"x=5 y=5 z=1"});
  EXPECT_EQ(late(ready), (Lines{"x=5", "x=5 y=5 z=1"}));
  EXPECT_EQ(outcomes(meet(0, {seq({offer(l, 1), offer(ready, 5)}), seq({accept(l, z), accept(ready, y)}),
                              accept(ready, x)})),
            Lines{"x=5 y=5 z=1"});
}

TEST_F(Concrete, LongLoopsEnd) {
  const StmtId below = when(x, Op::less, 2'500'000);
  const StmtId in_or_else = loop([&](StmtId again) {
    return b.or_else(seq({below, bump(x), again}), b.skip());
  });
  const StmtId in_choice = loop([&](StmtId again) {
    return b.choice({seq({below, bump(x), again}), when(x, Op::equal, 2'500'000)});
  });
  for (const StmtId statement : {in_or_else, in_choice}) {
    const auto [open, findings] = search(seq({statement, b.check(is(x, Op::less, 2'500'000), site("end"))}));
    EXPECT_EQ(open, Counters{});
    EXPECT_EQ(findings, std::vector{site("end")});
  }
  const StmtId idle = loop([&](StmtId again) { return b.branch(is(x, Op::equal, 1), again, b.skip()); });
  EXPECT_EQ(outcomes(seq(std::vector(100, idle))), Lines{""});
}

TEST_F(Concrete, EndlessLoopsAreFound) {
  const auto cycle = [&](VarId id) { return b.assign(id, b.wrap(is(id, Op::add, 1), 4, false)); };
  EXPECT_EQ(outcomes(b.or_else(loop([&](StmtId again) {
                                 return seq({cycle(x), fire("t"), again});
                               }),
                               set(y, 1))),
            Lines{"endless loop"});

  const Lines lines = outcomes(loop([&](StmtId again) {
    return b.choice({seq({cycle(x), again}), seq({cycle(y), again}), b.skip()});
  }));
  EXPECT_EQ(lines.back(), "endless loop");
  EXPECT_EQ(std::set(lines.begin(), lines.end()).size(), 16U * 16 + 1);
  EXPECT_LT(lines.size(), 1000U);

  const auto [open, findings] = search(loop([&](StmtId again) { return seq({bump(x), fire("t"), again}); }));
  EXPECT_EQ(open, Counters{});
  EXPECT_EQ(findings, std::vector{endless_step});
}

TEST_F(Concrete, StepsPastALimitAreLeftOpen) {
  const StmtId forks = loop([&](StmtId again) {
    const StmtId way_out = b.assume(b.binary(Op::equal, b.load(z), b.constant(1)));
    return b.choice({seq({bump(x), again}), seq({bump(y), again}), way_out});
  });
  EXPECT_TRUE(search(forks).first.contains("open.a step is too long to follow"));
  const LinkId l = link();
  const StmtId talker = loop([&](StmtId again) { return seq({offer(l, 1), again}); });
  const StmtId listener = loop([&](StmtId again) { return seq({accept(l, x), again}); });
  EXPECT_TRUE(search(meet(0, {talker, listener})).first.contains("open.a step has too many rendezvous"));
  StmtId nested = set(x, 1);
  for (int i = 0; i < 100'000; ++i) nested = together(0, {nested});
  EXPECT_EQ(outcomes(nested), Lines{"cut"});
}

TEST_F(Concrete, DeepModelsNeedNoNativeStack) {
  StmtId nested = bump(x);
  ExprId chain = b.load(x);
  ExprId shared = b.load(x);
  for (int i = 0; i < 100'000; ++i) {
    nested = b.or_else(seq({bump(y), nested, bump(z)}), fault);
    chain = b.binary(Op::add, chain, b.load(x));
    if (i < 100) shared = b.binary(Op::bit_and, shared, shared);
  }
  EXPECT_EQ(outcomes(seq({nested, b.assign(x, b.binary(Op::add, chain, shared))})),
            Lines{"x=100002 y=100000 z=100000"});
}

TEST_F(Concrete, TheLogIsInOrder) {
  const EventId event = model.events.add({});
  const StmtId statement = seq(
      {fire("t"), set(y, 0), b.observe(event, {b.constant(4), b.binary(Op::divide, b.load(x), b.load(y))})});
  Evaluator evaluator(model);
  const auto log = evaluator.run(statement, evaluator.zero()).list.at(0).log;
  ASSERT_EQ(log.size(), 3U);
  EXPECT_EQ(log[0].kind, LogEntry::Kind::fired);
  EXPECT_EQ(log[1].kind, LogEntry::Kind::write);
  EXPECT_EQ(log[1].id, index_of(y));
  EXPECT_EQ(log[2].kind, LogEntry::Kind::event);
  EXPECT_EQ(log[2].values, (std::vector{Value::small(4), Value()}));
}

}  // namespace
}  // namespace trawl
