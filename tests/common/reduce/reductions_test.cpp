#include <gtest/gtest.h>

#include <algorithm>

#include "common/model/builder.hpp"
#include "common/reduce/prepare.hpp"
#include "tests/support/explored_tree.hpp"
#include "tests/support/whole_graph.hpp"

namespace trawl::testing {
namespace {

Model promela(const std::string& text) { return import_text(text, {.path = "test.pml"}); }

Range range_of(const Model& model, const std::string& name) {
  const auto found =
      std::ranges::find_if(model.variables, [&](const Variable& each) { return each.name.ends_with(name); });
  return found == model.variables.end() ? Range{} : found->range;
}

TEST(Ranges, FollowGuardsAndRemainders) {
  const std::vector<std::pair<std::string, Range>> cases{
      {"int vv; active [2] proctype p() { do :: d_step { vv < 5; vv++ } od }", {0, 5}},
      {"active proctype p() { int vv; do :: vv < 5 -> vv++ :: else -> break od }", {0, 5}},
      {"active proctype p() { int vv = 3; do :: vv > -4 -> vv-- od }", {-4, 3}},
      {"int vv; active [2] proctype p() { do :: vv = (vv + 3) % 8 od }", {0, 7}},
      // Both may pass the guard before either adds.
      {"byte vv; active [2] proctype p() { do :: vv < 5 -> vv++ od }", {0, 255}},
  };
  for (const auto& [text, range] : cases) {
    EXPECT_EQ(range_of(prepare(promela(text), {.reduce = false}), "vv"), range) << text;
  }
}

TEST(Ranges, BoundAnUnboundedInteger) {
  Model model;
  Builder b(model);
  const VarId n = model.variables.add({.name = "n"});
  model.init = b.skip();
  model.step = b.branch(b.binary(Op::less, b.load(n), b.constant(100)),
                        b.assign(n, b.binary(Op::add, b.load(n), b.constant(1))), b.assign(n, b.constant(0)));
  EXPECT_EQ(prepare(model, {.reduce = false}).variables[n].range, (Range{0, 100}));
}

TEST(Reductions, StoreFewStates) {
  const std::vector<std::tuple<std::string, std::string, std::size_t>> cases{
      {"unread", "byte n; active proctype p() { do :: n++ od }", 1},
      {"dead",
       "byte g; active [2] proctype p() { byte x; do :: select(x : 0 .. 3); g = x / 4; assert(g == 0) od }",
       9},
      {"dead after a rendezvous",
       "chan c = [0] of { byte }; byte g; active proctype s() { byte x; select(x : 1 .. 9); c!x; g == 1 }"
       "active proctype r() { byte y; c?y; assert(y < 20); g = 1 }",
       15},
      {"counting loops", "active [4] proctype p() { byte i; for (i : 1 .. 20) { skip } }", 100},
      {"own cells", "byte a[4]; active [4] proctype p() { a[_pid] = 1; a[_pid]++; assert(a[_pid] == 2) }",
       10},
      {"pipeline",
       "chan q[5] = [2] of { byte }; proctype stage(chan from, to) { byte x; end: do :: from?x -> to!x + 1 "
       "od }"
       "init { byte i, x; atomic { for (i : 0 .. 3) { run stage(q[i], q[i + 1]) } }"
       "  q[0]!1; q[0]!2; q[0]!3; q[4]?x; q[4]?x; q[4]?x; assert(x == 7) }",
       30},
  };
  for (const auto& [name, text, most] : cases) {
    const Model model = promela(text);
    const WholeGraph reduced = whole_graph(prepare(model, {}));
    EXPECT_LE(reduced.states, most) << name;
    EXPECT_GT(whole_graph(model, most).states, most) << name;
    EXPECT_FALSE(reduced.violated()) << name;
  }
}

TEST(Reductions, KeepWhatMattersOfARendezvous) {
  const auto model = [](const std::string& sent, const std::string& first, const std::string& second) {
    return import_text(
        "@xlia< system , 1.0 >:\nsystem< and > S { @property: port m(int, int); port n(int);"
        "var int i = 0; var int a = 0; var int b = 0; var int c = 0; var int z = 0; @machine:"
        "statemachine A { @region: state< start > s { transition --> s { i = (i + 1) % 50; output m(" +
            sent +
            "); } } }"
            "statemachine B { @region: state< start > s { transition --> t { input m(a, b); } }"
            " state t { transition --> s { output n(a); " +
            first +
            " } } }"
            "statemachine C { @region: state< start > s { transition --> s { input n(c); " +
            second +
            " } } }"
            "@com: connect< rdv > { output m; input m; } connect< rdv > { output n; input n; } }",
        {.path = "test.xlia"});
  };
  const WholeGraph unread = whole_graph(prepare(model("i, 1", "guard b == 1;", ""), {}));
  EXPECT_LE(unread.states, 4);
  EXPECT_FALSE(unread.violated());
  for (const Model& faulty : {model("i, 1", "", "guard c != 40;"), model("1, i", "guard b != 40;", ""),
                              model("1 / (i - 40), 1", "", ""), model("i, 1", "", "z = 1 / (c - 40);")}) {
    EXPECT_TRUE(whole_graph(prepare(faulty, {})).violated());
  }
}

TEST(Reductions, HideNoError) {
  const std::vector<std::tuple<std::string, std::string, std::size_t>> cases{
      {"behind a local loop",
       "active proctype p() { bit x; do :: x = !x; x >= 0 od } byte g;"
       "active [2] proctype q() { g++; assert(g < 2) }",
       1},
      {"behind a ring of queues",
       "chan c[2] = [1] of { bit }; byte g; active proctype a() { c[0]!1; do :: c[1]?_ -> c[0]!1 od }"
       "active proctype b() { do :: c[0]?_ -> c[1]!1 od } active [2] proctype q() { g++; assert(g < 2) }",
       1},
      {"behind a fault",
       "active proctype p() { byte z; z = 1 / z } byte g; active [2] proctype q() { g++; assert(g < 2) }", 2},
      {"a fault in an unread store",
       "byte a[2], n; active proctype p() { byte i; select(i : 0 .. 2); a[i] = 1; n = 1 / i }", 2},
      {"a send seen by else",
       "chan c = [1] of { bit }; active proctype p() { c!1 } active proctype q() { if :: c?_ :: else -> "
       "assert(false) fi }",
       1},
      {"a receiver seen by else",
       "chan c = [0] of { bit }; active proctype p() { skip; end: c?_ }"
       "active proctype q() { if :: c!1 :: else -> assert(false) fi }",
       1},
      {"a sender that starts later",
       "chan c = [2] of { byte }; proctype s(chan d) { d!2 } active proctype p() { c!1 }"
       "init { byte x; run s(c); c?x; assert(x == 1) }",
       1},
      {"a value set before its reader starts", "byte b = 2; proctype p() { assert(b != 2) } init { run p() }",
       1},
  };
  for (const auto& [name, text, sites] : cases) {
    EXPECT_EQ(whole_graph(prepare(promela(text), {})).sites.size(), sites) << name;
  }
}

TEST(Reductions, KeepDeadClocksAtZero) {
  const Model model = import_text(R"(@xlia< system, 1.0 >:
timed system S { @composite: statemachine M {
  @declaration: var clock c; var clock unread;
  @region:
    state< start > idle { transition go --> busy { c := 0; } }
    state busy { transition back --> idle { guard(c > 2); } }
} })",
                                  {.path = "test.xlia"});
  const WholeGraph reduced = whole_graph(prepare(model, {}), 50);
  EXPECT_EQ(reduced.states, 2);
  EXPECT_EQ(reduced.fired.size(), 2);
}

}  // namespace
}  // namespace trawl::testing
