#include <gtest/gtest.h>

#include <deque>
#include <set>

#include "common/model/builder.hpp"
#include "common/node/records.hpp"
#include "tests/support/random_model.hpp"
#include "worker/native/native_program.hpp"
#include "worker/search/make_stepper.hpp"

namespace trawl {
namespace {

using Node = std::vector<Word>;

std::multiset<SiteId> sites(const Expansion& expansion) {
  std::multiset<SiteId> found;
  for (const Finding& finding : expansion.findings) found.insert(finding.site);
  return found;
}

/// Expands up to `most` nodes with both tiers, and returns how many there were.
std::size_t compare_tiers(const Model& model, std::size_t most) {
  const auto native = StepperFactory(model, Merge::equal, true).make();
  const auto evaluator = StepperFactory(model, Merge::equal, false).make();
  const RecordFormat format{node_format(model)};
  std::set<Node> seen;
  std::deque<Node> frontier;
  Expansion expected;
  evaluator->initial(0, expected);
  for (std::size_t count = 0;; ++count) {
    for (const Word* child : Records(format, expected.children.words())) {
      const Node node(child + 1, child + format.size(child));
      if (seen.insert(node).second) frontier.push_back(node);
    }
    if (frontier.empty() || count == most || ::testing::Test::HasFailure()) return count;
    const Parent parent{frontier.front().data(), count};
    Expansion got;
    expected.clear();
    native->expand({&parent, 1}, got);
    evaluator->expand({&parent, 1}, expected);
    EXPECT_TRUE(std::ranges::equal(got.children.words(), expected.children.words()));
    EXPECT_EQ(got.child_count, expected.child_count);
    EXPECT_EQ(sites(got), sites(expected));
    EXPECT_TRUE(std::ranges::equal(native->fired(), evaluator->fired()));
    for (const PredicateId id : model.predicates.ids()) {
      EXPECT_EQ(native->satisfies(id, parent.node), evaluator->satisfies(id, parent.node));
    }
    frontier.pop_front();
  }
}

TEST(NativeTier, GivesTheEvaluatorsWordsOnRandomModels) {
  std::size_t nodes = 0;
  std::size_t compiled = 0;
  for (std::uint64_t seed = 0; seed < 1500 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Model model = testing::random_model(seed);
    compiled += NativeProgram::compile(model) != nullptr;
    nodes += compare_tiers(model, 100);
  }
  EXPECT_GT(nodes, 50'000U);
#ifdef __x86_64__
  EXPECT_GT(compiled, 1400U);
#endif
}

TEST(NativeTier, MakesRoomForAStepWithManyChildren) {
  Model model;
  Builder build(model);
  const VarId x = model.variables.add({.name = "x", .range = {0, 65535}});
  const RoutineId count = build.routine("count");
  const ExprId next = build.wrap(build.binary(Op::add, build.load(x), build.constant(1)), 16, false);
  const StmtId more = build.assume(build.binary(Op::less, build.load(x), build.constant(20000)));
  model.routines[count].body =
      build.choice({build.skip(), build.sequence({more, build.assign(x, next), build.call(count)})});
  model.init = build.skip();
  model.step = build.call(count);

  const Word zero = 0;
  const Parent parent{&zero, 7};
  Expansion expansion;
  StepperFactory(model, Merge::equal).make()->expand({&parent, 1}, expansion);
  EXPECT_EQ(expansion.child_count, 20001U);
  EXPECT_EQ(expansion.children.words().back(), 20000U);
}

TEST(NativeTier, CompilesALargeModelOnlyOnceItHasRunForAWhile) {
  Model model;
  Builder build(model);
  const VarId x = model.variables.add({.name = "x", .range = {0, 65535}});
  std::map<std::int64_t, StmtId> cases;
  for (std::int64_t value = 0; value < 50'000; ++value)
    cases[value] = build.assign(x, build.constant(value + 1));
  model.init = build.skip();
  model.step = build.select(build.load(x), cases, build.fail());
  if (const auto program = NativeProgram::compile(model)) {
    EXPECT_EQ(program->code(0), nullptr);
    EXPECT_NE(program->code(100), nullptr);
  }
  EXPECT_EQ(compare_tiers(model, 20'000), 20'000U);
}

TEST(NativeTier, ReportsAStepThatNeverEnds) {
  for (const bool branching : {false, true}) {
    Model model;
    Builder build(model);
    const VarId x = model.variables.add({.name = "x", .range = {0, 1}});
    const RoutineId flip = build.routine("flip");
    const StmtId again = build.sequence(
        {build.assign(x, build.binary(Op::subtract, build.constant(1), build.load(x))), build.call(flip)});
    model.routines[flip].body = branching ? build.choice({again, build.skip()}) : again;
    model.init = build.skip();
    model.step = build.call(flip);

    const Word zero = 0;
    const Parent parent{&zero, 0};
    Expansion expansion;
    StepperFactory(model, Merge::equal).make()->expand({&parent, 1}, expansion);
    EXPECT_TRUE(sites(expansion).contains(endless_step));
  }
}

}  // namespace
}  // namespace trawl
