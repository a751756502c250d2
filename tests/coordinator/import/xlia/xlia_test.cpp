#include <gmock/gmock.h>

#include <algorithm>

#include "common/errors.hpp"
#include "coordinator/export/xlia_export.hpp"
#include "tests/coordinator/import/xlia/cases.hpp"
#include "tests/support/explored_tree.hpp"
#include "tests/support/random_xlia.hpp"
#include "tests/support/scratch_folder.hpp"

namespace trawl::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* header = "@xlia< system , 1.0 >:\n";

std::size_t total(const std::vector<std::size_t>& counts) {
  std::size_t sum = 0;
  for (const std::size_t count : counts) sum += count;
  return sum;
}

class Rule : public ::testing::TestWithParam<XliaCase> {};

TEST_P(Rule, GivesItsTree) {
  const XliaCase& rule = GetParam();
  const std::size_t depth = rule.per_depth.size() - 1;
  const ExploredTree tree = explore_text(
      rule.text(), {.path = "m.xlia", .predicates = {std::string("!(") + rule.finally + ")"}}, depth);
  ASSERT_EQ(tree.per_depth, rule.per_depth);
  EXPECT_EQ(tree.satisfying[0][rule.per_depth.back() == 0 ? depth - 1 : depth], 0U) << rule.finally;
  EXPECT_EQ(tree.findings.empty() ? "" : *tree.findings.begin(), rule.finding);
}

TEST_P(Rule, SurvivesAnExport) {
  const XliaCase& rule = GetParam();
  const std::size_t depth = rule.per_depth.size() - 1;
  const ImportOptions options{.path = "m.xlia"};
  const std::string exported = to_xlia(import_text(rule.text(), options));
  const ExploredTree original = explore_text(rule.text(), options, depth);
  const ExploredTree copy = explore_text(exported, options, depth);
  EXPECT_EQ(copy.per_depth, rule.per_depth) << exported;
  EXPECT_EQ(copy.findings.empty(), original.findings.empty()) << exported;
  EXPECT_EQ(copy.deadlock, original.deadlock) << exported;
}

const auto case_name = [](const auto& info) { return std::string(info.param.name); };
INSTANTIATE_TEST_SUITE_P(Data, Rule, ::testing::ValuesIn(data_cases()), case_name);
INSTANTIATE_TEST_SUITE_P(Machines, Rule, ::testing::ValuesIn(machine_cases()), case_name);
INSTANTIATE_TEST_SUITE_P(Communication, Rule, ::testing::ValuesIn(communication_cases()), case_name);

const std::string door = header + one_machine("port input push; port output beep(int); var int n = 0;", R"(
    state< start > shut { transition open --> ajar { input push; n++; } }
    state ajar { transition close --> shut { output beep(n); } transition jam --> stuck { guard n == 2; } }
    state stuck { transition --> shut { guard false; } })");

TEST(XliaProperties, NameStatesAndTheLastStepsActions) {
  const ExploredTree tree = explore_text(door,
                                         {.path = "m.xlia",
                                          .predicates = {"M@ajar", "active(M.shut) && n == 1",
                                                         "fired(M.close)", "input(M.push)", "output(beep)"}},
                                         4);
  EXPECT_THAT(tree.satisfying,
              ElementsAre(ElementsAre(0, 1, 0, 1, 0), ElementsAre(0, 0, 1, 0, 0), ElementsAre(0, 0, 1, 0, 1),
                          ElementsAre(0, 1, 0, 1, 0), ElementsAre(0, 0, 1, 0, 1)));
  EXPECT_EQ(tree.fired, 3U);
}

TEST(XliaProperties, FormulasKeepTheirShape) {
  const Model model = import_text(door, {.path = "m.xlia",
                                         .formulas = {"[] (n > 0 && M@ajar -> X <> !M@ajar U n == 2)"},
                                         .invariants = {"n >= 0"}});
  ASSERT_EQ(model.properties.size(), 2U);
  EXPECT_EQ(model.properties[1].name, "invariant:1");
  const Formula& always = model.formulas[model.properties[0].formula];
  ASSERT_EQ(always.kind, Formula::Kind::always);
  const Formula& implication = model.formulas[always.left];
  ASSERT_EQ(implication.kind, Formula::Kind::implication);
  EXPECT_EQ(model.formulas[implication.left].kind, Formula::Kind::atom);
  EXPECT_EQ(model.formulas[implication.left].text, "n > 0 && M@ajar");
  const Formula& until = model.formulas[implication.right];
  ASSERT_EQ(until.kind, Formula::Kind::until);
  EXPECT_EQ(model.formulas[until.left].text, "X <> !M@ajar");
}

TEST(XliaModel, OnlyAnUnfinishedSystemDeadlocks) {
  EXPECT_TRUE(explore_text(door, {.path = "m.xlia"}, 5).deadlock);
  const std::string ending =
      header + one_machine("", "state< start > a { transition --> f; } state< final > f;");
  EXPECT_FALSE(explore_text(ending, {.path = "m.xlia"}, 3).deadlock);
}

TEST(XliaModel, ALoopWithABoundIsFollowedToItsEnd) {
  const auto tree = [](const std::string& step) {
    return explore_text(header + stepping("var int[10] a; var int n = 0; var int i = 0;", step),
                        {.path = "m.xlia"}, 1)
        .per_depth;
  };
  EXPECT_THAT(tree("for (i = 0; i < 10; i++) { if a[i] > 0 { n++; } }"), ElementsAre(1, 1024));
  EXPECT_THAT(tree("for (i = 0; i < 600; i++) { guard a[0] > i; }"), ElementsAre(1, 1));
}

TEST(XliaModel, AnOptionSetsAConstant) {
  const std::string text = header + stepping("const int LIMIT = 1; var int n = 0;", "guard n < LIMIT; n++;");
  EXPECT_THAT(explore_text(text, {.path = "m.xlia", .defines = {"LIMIT=2"}}, 3).per_depth,
              ElementsAre(1, 1, 1, 0));
  EXPECT_THROW(import_text(text, {.path = "m.xlia", .defines = {"OTHER=2"}}), InputError);
}

TEST(XliaModel, FischersProtocolNeedsItsWait) {
  const std::string text = read_file(TRAWL_SOURCE_DIR "/configs/bench/fischer.xlia");
  for (const bool broken : {false, true}) {
    const ImportOptions options{
        .path = "m.xlia", .defines = {"N=2", broken ? "WAIT=1" : "WAIT=2"}, .predicates = {"inside > 1"}};
    const ExploredTree tree = explore_text(text, options, 30, Merge::subsume);
    EXPECT_EQ(tree.per_depth.back(), 0U);
    EXPECT_EQ(total(tree.satisfying[0]) > 0, broken);
  }
}

TEST(XliaModel, CountsWhatIsDrawn) {
  const Model model = import_text(door, {.path = "m.xlia"});
  EXPECT_EQ(model.summary,
            (std::map<std::string, std::uint64_t>{{"machines", 1}, {"states", 3}, {"transitions", 4}}));
  EXPECT_TRUE(model.interleaved);
}

TEST(XliaSubsumption, ComparesTheData) {
  const std::string counter =
      header + one_machine("var int x; var int n = 0;",
                           "state< start > a { transition --> a { guard n < 4 && x > n; n++; } }");
  const ExploredTree tree =
      explore_text(counter, {.path = "m.xlia", .predicates = {"n == 4"}}, 6, Merge::subsume);
  EXPECT_EQ(total(tree.satisfying[0]), 1U);
}

TEST(XliaSubsumption, MergesEqualSetsWhereInclusionIsUnsound) {
  const std::string text =
      header +
      stepping("var int x = 0; var int y = 0; port input p(int);",
               "{|or#else| guard x > 5; { input p(y); guard 0 <= y <= 3; x = (x + y) % 4; y = 0; } }");
  EXPECT_THAT(explore_text(text, {.path = "m.xlia"}, 2, Merge::subsume).per_depth, ElementsAre(1, 1, 0));
}

TEST(XliaSubsumption, ReachesExactlyWhatEnumerationDoes) {
  std::vector<RandomXlia::Valuation> all(1);
  for (std::size_t at = 0; at < all[0].size(); ++at) {
    for (RandomXlia::Valuation valuation : std::vector(all)) {
      while (++valuation[at] < (at < 2 ? RandomXlia::states : RandomXlia::values)) all.push_back(valuation);
    }
  }
  ImportOptions options{.path = "m.xlia"};
  for (const auto& valuation : all) options.predicates.push_back(RandomXlia::predicate(valuation));
  options.predicates.emplace_back("!(0 <= x <= 3 && 0 <= y <= 3 && 0 <= z <= 3)");
  for (std::uint32_t seed = 1; seed <= 20; ++seed) {
    const RandomXlia model = random_xlia(seed);
    const ExploredTree tree = explore_text(model.text, options, 60, Merge::subsume);
    ASSERT_EQ(tree.per_depth.back(), 0U) << model.text;
    EXPECT_EQ(total(tree.satisfying.back()), 0U) << model.text;
    std::set<RandomXlia::Valuation> reached;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (total(tree.satisfying[i]) > 0) reached.insert(all[i]);
    }
    ASSERT_EQ(reached, model.reachable) << model.text;
  }
}

std::string error_of(const std::string& text, const ImportOptions& options = {.path = "m.xlia"}) {
  try {
    import_text(text, options);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

// The error is expected where the character ` stands.
TEST(XliaErrors, GiveTheirPlaceAndCause) {
  const std::string x = "var int x = 0;";
  const std::vector<std::pair<std::string, std::string>> errors = {
      {"system S `{", "never closed"},
      {"system S { `/* }", "comment is never closed"},
      {stepping("var string s = `\"a;", ""), "string is never closed"},
      {stepping(x, "x = 1 `}"), "expected ';', found '}'"},
      {stepping("var int caf`\u00e9;", ""), "outside ASCII"},
      {stepping(x, "x = `1/0;"), "denominator"},
      {stepping(x, "x = `y;"), "unknown name 'y'"},
      {stepping(x + "var bool `x;", ""), "already declared"},
      {stepping("var `T t;", ""), "unknown type 'T'"},
      {stepping(x, "guard `x;"), "expected a condition, found int"},
      {stepping(x, "`x = \"a\";"), "expected a value of type int, found string"},
      {stepping("const int k = 1;", "`k = 2;"), "cannot be written"},
      {stepping("const int `a = b; const int b = a;", ""), "in terms of itself"},
      {stepping("var int[2] a = `{ 1 };", ""), "takes 2 values, not 1"},
      {stepping("routine f() { `f(); }", "f();"), "recursion"},
      {stepping(x, "`break;"), "outside any loop"},
      {stepping(x, "x = `$time;"), "needs a timed system"},
      {stepping("port input p(int);", "output `p(1);"), "is an input port"},
      {stepping("port output p(int);", "output p(1, `2);"), "too many arguments"},
      {stepping("port input p(list<int>);", "input `p;"), "collection from the environment"},
      {stepping(x, "`new M;"), "'new' is not supported"},
      {stepping("`channel c { }", ""), "'channel' is not supported"},
      {"`input_enabled system S { }", "'input_enabled' is not supported"},
      {"system S { @moe: `@rtc{ } }", "'@rtc' is not supported"},
      {"system S { instance< `T > t; }", "unknown model 'T'"},
      {"system S { model machine T { instance< T > `t; } instance< T > u; }", "nested more than"},
      {one_machine("", "state a { transition --> `b; }"), "unknown machine or state 'b'"},
      {one_machine("", "state a; state< choice > unused { transition --> a { `y = 1; } }"),
       "unknown name 'y'"},
      {"system S { statemachine A { state a { `transition --> b; } } statemachine B { state b; } }",
       "runs beside it"},
      {"system S { port p; statemachine A { state a { transition { output p; } } } statemachine B { state b "
       "{ transition { input p; } } }"
       " @schedule`{ |;| } connect< rdv > { output A->p; input B->p; } }",
       "cannot take place under |;|"},
      {"system S { port p; machine A { @run{ output p; } } statemachine G { state< start & and > `g { "
       "machine B { "
       "@run{ input p; } } machine C { @run{ input p; } } } } connect< multirdv > { output p; input p; } }",
       "may involve several of the machines"},
      {"system S { port p; machine A { @run{ output p; output p; } } machine `G { machine B { @run{ input p; "
       "} } "
       "machine C { @run{ input p; } } @irun{ } } connect< rdv > { output p; input p; } }",
       "may involve several of the machines"},
      {stepping("var `int[1000][1000][1000] a;", ""), "cells"},
  };
  for (auto [text, cause] : errors) {
    const std::size_t column = text.find('`');
    const std::string error = error_of(header + text.erase(column, 1));
    EXPECT_THAT(error, HasSubstr(cause));
    EXPECT_THAT(error, HasSubstr("m.xlia:2:" + std::to_string(column + 1) + ":"));
  }
}

TEST(XliaErrors, OfPropertiesNameTheOption) {
  EXPECT_THAT(error_of(door, {.path = "m.xlia", .formulas = {"[] fired(M.slam)"}}),
              HasSubstr("<--ltl>:1:12: error: 'M' has no transition 'slam'"));
  EXPECT_THAT(error_of(door, {.path = "m.xlia", .invariants = {"<> n > 0"}}), HasSubstr("temporal operator"));
}

}  // namespace
}  // namespace trawl::testing
