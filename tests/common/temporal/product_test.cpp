#include <gtest/gtest.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/reduce/prepare.hpp"
#include "tests/support/explored_tree.hpp"
#include "tests/support/whole_graph.hpp"

namespace trawl::testing {
namespace {

/// "holds", "cycle", or the kind of a site.
std::string verdict(const Model& model, const std::string& property, bool fair, bool reduce) {
  const auto named = std::ranges::find(model.properties, property, &Property::name);
  const auto index = static_cast<std::uint32_t>(named - model.properties.begin());
  const Model product = prepare(model, {Goal::Kind::property, index, fair, reduce});
  const WholeGraph graph = whole_graph(product, 500);
  const std::vector<std::string> kinds{"assertion", "runtime", "deadlock", "claim", "trace", "invariant"};
  if (!graph.sites.empty())
    return kinds.at(static_cast<std::size_t>(product.sites[*graph.sites.begin()].kind));
  return graph.recurs ? "cycle" : graph.complete ? "holds" : "unknown";
}

struct Case {
  std::string text;
  /// The name of a property that the text states, or else a formula.
  std::string property;
  std::string unfair;
  std::string fair;
};

void expect_verdicts(const std::string& path, const std::vector<Case>& cases) {
  for (const Case& each : cases) {
    const bool stated = each.property == "never" || each.property == "accept" || each.property == "progress";
    ImportOptions options{.path = path};
    if (!stated) options.formulas = {each.property};
    const Model model = import_text(each.text, options);
    for (const bool reduce : {false, true}) {
      const std::string name = stated ? each.property : "ltl:option1";
      EXPECT_EQ(verdict(model, name, false, reduce), each.unfair) << each.text << "\n" << each.property;
      EXPECT_EQ(verdict(model, name, true, reduce), each.fair) << each.text << "\n" << each.property;
    }
  }
}

TEST(Product, DecidesPromela) {
  const std::string race = "byte n; active proctype p() { n = 1 } active proctype q() { n = 2 }";
  const std::string spinner = "byte n; bit t; active proctype p() { do :: t = !t od } ";
  const std::string meeting = "chan c = [0] of { bit }; byte n; active proctype r() { c?_; n = 1 } ";
  expect_verdicts(
      "test.pml",
      {
          // The claim sees the first state, and a run that ends repeats its last one.
          {race, "n == 0", "holds", "holds"},
          {race, "X (n != 0)", "holds", "holds"},
          {race, "X X X X X X X (n == 1)", "claim", "claim"},
          {race, "[] (n < 2)", "claim", "claim"},
          {race, "<> [] (n == 1)", "cycle", "cycle"},
          {race, "<> [] (n > 0)", "holds", "holds"},
          // Deadlocks are no violation here; assertions and faults are.
          {"byte n; active proctype p() { n == 1 }", "[] (n == 0)", "holds", "holds"},
          {"byte n; active proctype p() { n == 1 }", "<> (n == 1)", "cycle", "cycle"},
          {"byte n; active proctype p() { assert(n == 1) }", "[] (n == 0)", "assertion", "assertion"},
          {"byte n, a[2]; active proctype p() { n = 2 }", "[] (a[n] == 0)", "runtime", "runtime"},
          {"byte n, a[2]; active proctype p() { n = 2 }", "[] ((n < 2) -> (a[n] == 0))", "holds", "holds"},
          {"byte n; active proctype p() { atomic { n = 1; n = 0 } }", "[] (n == 0)", "holds", "holds"},
          // Fairness is per process, and only for one that stays enabled.
          {spinner + "active proctype q() { n = 1 }", "<> (n == 1)", "cycle", "holds"},
          {spinner + "active proctype q() { t -> n = 1 }", "<> (n == 1)", "cycle", "cycle"},
          {"byte n; bit t; active proctype p() { do :: t = !t :: n = 1 od }", "<> (n == 1)", "cycle",
           "cycle"},
          {meeting + "bit t; active proctype p() { do :: t = !t od } active proctype s() { c!1 }",
           "<> (n == 1)", "cycle", "holds"},
          {meeting + "active proctype s() { do :: c!1 od } active proctype o() { do :: c?_ od }",
           "<> (n == 1)", "cycle", "cycle"},
          // Never claims.
          {race + " never { do :: n == 2 -> break :: else od }", "never", "claim", "claim"},
          {"byte n; active proctype p() { n = 1; n = 2; assert(false) } never { n == 0; n == 0; n == 9 }",
           "never", "holds", "holds"},
          {spinner + "active proctype q() { n = 1 } never { accept: do :: n == 0 od }", "never", "cycle",
           "holds"},
          // Labels.
          {"bit t; active proctype p() { do :: atomic { t = 1; accept: t = 0 } od } never { do :: t == 0 od "
           "}",
           "never", "cycle", "cycle"},
          {"active proctype p() { accept: false }", "accept", "cycle", "cycle"},
          {spinner + "active proctype q() { accept: n = 1; n = 2 }", "accept", "cycle", "holds"},
          {"bit t; active proctype p() { do :: atomic { t = 1; accept: t = 0 } od }", "accept", "cycle",
           "cycle"},
          {"chan c = [1] of { bit }; active proctype p() { skip; c?_; progress: skip }", "progress", "holds",
           "holds"},
          {spinner + "active proctype q() { do :: n = 1; progress: n = 0 od }", "progress", "cycle", "holds"},
      });
}

TEST(Product, DecidesSymbolicModels) {
  const auto system = [](const std::string& first, const std::string& more) {
    return "@xlia< system, 1.0 >: system S { @declaration: var int x = 0; var int n = 0; @composite:"
           "statemachine M { @public: port input in(int); @region:"
           "state< start > s { transition t --> w { " +
           first +
           " } }"
           "state w { transition u --> e { guard(x > 0); n := 1; } } state< final > e; } " +
           more + " @com: connect< env > { input M->in; } }";
  };
  const std::string spinner = "statemachine N { @region: state< start > s { transition t --> s; } }";
  expect_verdicts("test.xlia",
                  {
                      // A state repeats for just those values that have no step.
                      {system("input in(x); guard(x > 0);", ""), "<> (n == 1)", "holds", "holds"},
                      {system("input in(x);", ""), "<> (n == 1)", "cycle", "cycle"},
                      {system("input in(x);", ""), "[] (x < 9)", "claim", "claim"},
                      {system("input in(x);", ""), "[] ((x > 0) -> <> (n == 1))", "holds", "holds"},
                      {system("input in(x); guard(x > 0);", spinner), "<> (n == 1)", "cycle", "holds"},
                      {system("input in(x);", spinner), "<> (n == 1)", "cycle", "cycle"},
                      {system("x := 1;", spinner), "<> (n == 1)", "cycle", "holds"},
                  });
}

TEST(Product, ChecksAnInvariantWhereNothingMoves) {
  const Model model = import_text("byte n; active proctype p() { n = 1; n = 2; false }",
                                  {.path = "test.pml", .invariants = {"n < 2", "n < 3"}});
  EXPECT_EQ(verdict(model, "invariant:1", false, true), "invariant");
  EXPECT_EQ(verdict(model, "invariant:2", false, true), "holds");
}

TEST(Product, SeeksNoCycleForASafetyFormula) {
  const Model model = import_text("byte n; active proctype p() { n = 1 }",
                                  {.path = "test.pml", .formulas = {"[] (n < 2)", "<> (n == 1)"}});
  EXPECT_EQ(prepare(model, {Goal::Kind::property, 0, true}).recurrence, none<PredicateId>);
  EXPECT_NE(prepare(model, {Goal::Kind::property, 1, true}).recurrence, none<PredicateId>);
}

TEST(Product, RefusesAHugeFormulaByName) {
  std::string formula = "false";
  for (int i = 0; i < 40; ++i) formula += " || [] (n != " + std::to_string(i) + ")";
  const Model model =
      import_text("byte n; active proctype p() { n++ }", {.path = "test.pml", .formulas = {formula}});
  try {
    prepare(model, {Goal::Kind::property, 0});
    ADD_FAILURE() << "it was not refused";
  } catch (const InputError& error) {
    EXPECT_NE(std::string(error.what()).find("ltl:option1 is too large"), std::string::npos) << error.what();
  }
}

}  // namespace
}  // namespace trawl::testing
