// Each row has the counts and the kinds of error that Spin 6.5.2 gives for it, with `spin -o1 -o2 -o3 -a`,
// `-DSAFETY -DNOCLAIM -DNOREDUCE` and `pan -c0`.

#include <gtest/gtest.h>

#include "tests/coordinator/import/promela/explore_text.hpp"

namespace trawl::testing {
namespace {

struct Row {
  const char* model;
  std::size_t states;
  std::size_t transitions;
  const char* errors = "";
};

void expect_results(std::initializer_list<Row> rows) {
  for (const Row& row : rows) {
    const Explored result = explore_text(row.model);
    EXPECT_EQ(result.states, row.states) << row.model;
    EXPECT_EQ(result.transitions, row.transitions) << row.model;
    EXPECT_EQ(result.errors, row.errors) << row.model;
  }
}

TEST(PromelaRules, Steps) {
  expect_results({
      {"byte x; init { x = 1 }", 3, 3},
      {"byte x; init { if :: x = 1 :: x = 1 fi }", 3, 4},
      {"byte x; init { skip; skip; true; printf(\"%d\", x) }", 6, 6},
      {"byte x; init { if :: x = 1; skip; skip; skip; x = 2 fi }", 5, 5},
      {"byte x; init { assert(x == 1); x = 2 }", 4, 4, "assertion"},
      {"byte x; init { d_step { assert(x == 1); x = 2 }; assert(x == 2) }", 4, 4, "assertion"},
      {"byte x; init { goto A; A: goto B; B: x = 1 }", 3, 3},
      {"byte x; init { if :: goto A fi; A: x = 1 }", 4, 4},
      {"byte x; init { x = 2; { goto A }; A: x = 1 }", 5, 5},
      {"byte x; init { x = 2; end: goto A; A: x = 1 }", 5, 5},
      {"byte x; active proctype p() { x = 2; B: goto A; A: x = 1 } ltl { [](p@B -> x == 2) }", 5, 5},
      {"byte x; init { x = 1; A: }", 4, 4},
      {"byte x; init { do :: x = 1 - x od }", 2, 3},
      {"byte x; init { { do :: x = 1 - x od } }", 3, 4},
      {"byte x; init { if :: do :: x = 1 - x od fi }", 3, 4},
      {"byte x; inline f() { do :: x = 1 - x od } init { f() }", 3, 4},
      {"byte x; init { do :: x < 2 -> x++ :: break od }", 11, 11},
      {"byte x; init { for (x : 1 .. 3) { skip } }", 13, 13},
      {"byte x, a[3]; init { for (x in a) { a[x] = x }; assert(a[2] == 2) }", 14, 14},
      {"typedef M { byte v }; chan c = [2] of { M }; init { M m; byte s; m.v = 1; c!m; m.v = 2; c!m; for (m "
       "in c) { s = s + m.v }; assert(s == 3 && len(c) == 2) }",
       19, 19},
      {"byte x; init { select (x : 1 .. 33) }", 67, 67},
      {"byte x; init { select (x : 1 .. 34) }", 136, 136},
      {"byte x; init { select (x : 1 .. 1 + 2) }", 12, 12},
      {"byte x; inline f() { select (x : 1 .. 3) } init { f() }", 12, 12},
      {"byte x; inline f(a) { return a * 2 } init { x = f(1 + 2); assert(x == 5) }", 4, 4},
      {"byte x; init { x = 1\n-1 }", 4, 4},
      {"byte x; init { x = (1\n-1); assert(x == 0) }", 4, 4},
  });
}

TEST(PromelaRules, Declarations) {
  expect_results({
      {"byte x; init { byte a = 1; byte b = a + 1; assert(b == 2) }", 3, 3},
      {"byte x; init { x = 1; byte a, b = 2; assert(b == 2) }", 6, 6},
      {"byte x; init { x = 1; byte a[3] = 7; assert(a[0] == 7 && a[2] == 0) }", 5, 5},
      {"typedef T { byte a = 3 }; init { skip; T t; assert(t.a == 3) }", 5, 5},
      {"inline f() { byte v; v++; assert(v == 1) } init { f(); f() }", 8, 8},
      {"byte a[3] = 7, b[3] = { 1, 2 }; init { assert(a[2] == 7 && b[0] == 1 && b[2] == 2) }", 3, 3},
      {"typedef A { byte v[2] = 4 }; typedef B { A a[3]; bit f }; B b[2]; init { byte i = 1; "
       "b[i].a[2].v[i]++; assert(b[1].a[2].v[1] == 5 && b[0].a[2].v[1] == 4) }",
       4, 4},
      {"active proctype p(byte v) { assert(v == 0) }", 3, 3},
      {"hidden byte h; byte x; init { do :: d_step { h = 1 - x; x = h } :: d_step { h = 7; x = h - 7 } od }",
       2, 5},
      {"hidden byte table[2]; init { table[1] = 5; assert(table[1] == 5) }", 4, 4},
      {"byte x; init { do :: _ = x; x = 1 od }", 4, 5},
      {"mtype = { a, b, c }; mtype = { d, e }; mtype:f = { g, h }; init { mtype:f v = g; assert(a == 3 && c "
       "== 1 && d == 5 && v == 2) }",
       3, 3},
      {"proctype p() { byte a[40] = 1; a[39] = 2 } init { do :: _nr_pr == 1 -> run p() od }", 4, 5},
  });
}

TEST(PromelaRules, Values) {
  expect_results({
      {"int i = 2147483647; init { i++; assert(i < 0 && -7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4 && ~0 "
       "== -1) }",
       4, 4},
      {"bit b; byte y; short s; unsigned u : 3; bool a[2]; init { int v = 2; b = v; y = 255 + v; s = 32767 + "
       "v; u = 7 + v; a[0] = v; assert(b == 0 && y == 1 && s == -32767 && u == 1 && a[0] == 2) }",
       8, 8},
      {"chan c = [1] of { bit }; chan d = [1] of { bit, bit }; byte x = 2; init { c!x; d!x, x; c?2; d?0, 0 }",
       6, 6},
      {"byte a[2], i = 2; init { assert(i < 2 && a[i] || i == 2); i = (i < 2 -> a[i] : 'a'); assert(i == 97) "
       "}",
       5, 5},
      {"int n = 33; init { n++; assert(1 << n == 4) }", 4, 4},
  });
}

TEST(PromelaRules, ElseTimeoutUnless) {
  expect_results({
      {"byte x; init { if :: else -> x = 1 :: x == 0 -> x = 2 fi; assert(x == 2) }", 5, 5},
      {"byte x; init { if :: if :: x == 1 :: else -> x = 1 fi :: x = 2 fi }", 6, 6},
      {"byte x; init { if :: x = 2 :: if :: x == 1 :: else -> x = 1 fi fi }", 3, 3},
      {"byte x; active proctype p() { timeout -> assert(x == 2) } active proctype q() { x++; x++ }", 7, 7},
      {"byte x; init { atomic { timeout -> assert(timeout) } }", 3, 3, "assertion"},
      {"byte x; init { d_step { timeout -> assert(timeout) } }", 3, 3},
      {"byte x; active proctype p() { atomic { x = 1; timeout; x = 2 } } active proctype q() { x == 1 }", 6,
       6},
      {"byte x; init { { x = 1; x = 2; x = 3 } unless { x == 2; x = 9 }; assert(x == 9) }", 7, 7},
      {"byte x; init { atomic { x = 1; x = 2 } unless { x == 1; x = 9 }; assert(x == 9) }", 5, 5},
      {"byte x; init { { d_step { x = 1; x = 2 } } unless { x == 1; x = 9 }; assert(x == 2) }", 4, 4},
      {"byte x; init { { x = 1 } unless { x == 1; x = 9 }; assert(x == 1) }", 4, 4},
      {"byte x; init { { { x = 1; x = 2 } unless { x == 1; x = 8 } } unless { x == 1; x = 9 }; assert(x == "
       "9) }",
       6, 6},
  });
}

TEST(PromelaRules, Atomic) {
  expect_results({
      {"byte x; active proctype p() { atomic { x++; x++ } } active proctype q() { assert(x != 1) }", 7, 9},
      {"byte x; init { atomic { x = 1; if :: x++ :: x++ :: x-- fi } }", 5, 6},
      {"byte x; active proctype p() { atomic { x = 1; x == 2; x = 3; x = 4 } } active proctype q() { x == 1; "
       "x = 2; assert(x != 3) }",
       10, 12},
      {"byte x; init { atomic { x++; x++ }; atomic { x++; x++ } }", 4, 4},
      {"byte x; init { A: atomic { x = 1 - x; goto A } }", 2, 3},
      {"byte x; init { atomic { x = 1; goto A }; atomic { x = 2; A: x = 3; x = 4 } }", 3, 3},
      {"byte x; init { atomic { x++; atomic { x++; x++ }; d_step { x++; x++ }; x++ } }", 3, 3},
      {"byte x; init { d_step { x = 1; if :: else -> x = 4 :: x == 1 -> x = 2 :: x == 1 -> x = 3 fi }; "
       "assert(x == 2) }",
       4, 4},
      {"byte x; init { d_step { do :: x < 200 -> x++ :: else -> break od; skip }; assert(x == 200) }", 4, 4},
      {"byte x; init { d_step { x == 1; x = 2 } }", 1, 1, "deadlock"},
  });
}

TEST(PromelaRules, Processes) {
  expect_results({
      {"init { run f() } active proctype f() { assert(_pid == 1) }", 11, 15, "assertion"},
      {"proctype a() { skip } proctype b() { skip } init { run a(); run b(); run a() }", 39, 65},
      {"proctype p(bit b) { assert(b == 0) } init { byte n; n = run p(2); assert(n == 1) }", 8, 10},
      {"proctype p(byte n) { end: n == 9 } init { byte i; for (i : 1 .. 3) { run p(i) } }", 12, 12},
      {"proctype p(byte n) { if :: n < 40 -> run p(n + 1) :: else fi; end: false } init { run p(0) }", 83,
       83},
      {"byte x; proctype p(byte n) { assert(n == 0) } active proctype q() { run p(0) } active proctype r() { "
       "x = 1; run p(x) }",
       29, 42, "assertion"},
      {"typedef T { byte a; short b }; proctype p(T t) { assert(t.b == -1) } init { T t; t.b = -1; run p(t) "
       "}",
       6, 6},
      {"byte x; active proctype p() { x++ } active proctype q() { _nr_pr == 1 }", 2, 2, "deadlock"},
      {"byte x; active proctype p() { _nr_pr == 1 } active proctype q() { x++ }", 5, 5},
      {"active [2] proctype p() { do :: _last != _pid od }", 2, 3},
      {"byte x; active proctype p() provided (x < 2) { atomic { x++; x++; x++ } } active proctype q() { x == "
       "2; x = 0 }",
       8, 9},
      {"byte x; active proctype low() { atomic { x = 1; assert(x == 2) } } active proctype high() priority 2 "
       "{ x == 1; x = 2 }",
       7, 7},
      {"byte x; active proctype p() priority 2 { set_priority(1, 3); assert(x == 1 && get_priority(0) == 2) "
       "} active proctype q() { x = 1; _priority = 1 }",
       7, 7},
      {"byte x; active proctype p() { x == 1 } active proctype q() { assert(!enabled(0)); x = 1 }", 7, 8},
      {"byte x; active proctype p() { byte v; v = 1; A: x == 1 } active proctype q() { p@A; assert(p[0]:v == "
       "1 && p[0]@A); x = 1 }",
       9, 10},
      {"byte x; active proctype p() { x = 1; if :: x = 2 :: x = 3 fi; x = 4 } active proctype q() { "
       "pc_value(0) == 4 }",
       14, 20, "deadlock"},
      {"byte x; active D_proctype p() { if :: x == 0 -> x++ :: x == 1 :: else fi }", 4, 4},
  });
}

TEST(PromelaRules, Labels) {
  expect_results({
      {"byte x; init { end: x == 1 }", 1, 1},
      {"byte x; init { if :: end: x == 1 fi; x = 2 }", 1, 1, "deadlock"},
      {"byte x; init { do :: end: x == 1 od }", 1, 1},
      {"byte x; inline f() { end: do :: x == 1 od } init { f() }", 1, 1, "deadlock"},
      {"byte x; active proctype p() { if :: A: x == 1 fi } active proctype q() { assert(!p@A); x = 1 }", 7,
       8},
  });
}

TEST(PromelaRules, Channels) {
  expect_results({
      {"byte x, y; chan c = [3] of { byte, byte }; active proctype p() { do :: c!1, 2 :: c?x, y od }", 8, 13},
      {"byte x, y; chan c = [3] of { byte, byte }; active proctype p() { c!1, 1; c!1, 1; c!1, 1; c!1, 1 }", 4,
       4, "deadlock"},
      {"byte x, y; chan c = [3] of { byte, byte }; active proctype p() { c!2, 1; c!1, 0; c!!2, 0; c?2, 0; "
       "c?2, 1; c?1, 0 }",
       8, 8},
      {"byte x, y; chan c = [3] of { byte, byte }; active proctype p() { c!1, 2; c!2, 3; c?2, x }", 3, 3,
       "deadlock"},
      {"byte x, y; chan c = [3] of { byte, byte }; active proctype p() { c!1, 2; c!2, 3; c!2, 4; c?\?2, x; "
       "assert(x == 3); c?1(y); c?eval(y), 4 }",
       9, 9},
      {"byte x, y; chan c = [3] of { byte, byte }; active proctype p() { c!1, 2; c?<x, y>; assert(y == 2 && "
       "len(c) == 1 && c?[1, x] && !c?\?[2, x]) }",
       5, 5},
      {"byte x, y; chan c = [3] of { byte, byte }; active proctype p() { byte a[3]; c!2, 7; c?x, a[x]; "
       "assert(a[2] == 7) }",
       5, 5},
      {"byte x, y; chan c = [3] of { byte, byte }; active proctype p() { empty(c); nfull(c); c!1, 1; "
       "nempty(c); c!1, 1; c!1, 1; full(c) }",
       9, 9},
      {"chan c[2] = [9] of { byte, bit }; init { byte i; do :: len(c[i]) < 3 -> c[i]!i, 1 :: c[i]?_, _ :: i "
       "= 1 - i od }",
       56, 105},
      {"chan c = [1] of { chan }; active proctype p() { chan r; c?r; r!5 } active proctype q() { chan own = "
       "[1] of { byte }; c!own; own?5; assert(own == 2) }",
       8, 8},
      {"chan g; proctype a() { chan c = [1] of { bit }; skip } proctype b() { chan c = [1] of { bit }; g = c "
       "} init { if :: run a() :: skip fi; run b() }",
       16, 20},
      {"chan a = [1] of { byte }; chan b = [0] of { byte }; active proctype p() { chan c; if :: c = a :: c = "
       "b fi; c!1 } active proctype q() { if :: a?1 :: b?1 fi }",
       9, 10},
  });
}

TEST(PromelaRules, Rendezvous) {
  expect_results({
      {"byte x, y; chan c = [0] of { byte }; active proctype p() { c!1 } active proctype q() { end: c?x } "
       "active proctype r() { end: c?y }",
       4, 4},
      {"byte x, y; chan c = [0] of { byte }; active proctype p() { if :: c!1 :: else -> assert(false) fi } "
       "active proctype q() { c?1 }",
       4, 4},
      {"byte x, y; chan c = [0] of { byte }; active proctype p() { c!1 } active proctype q() { if :: c?1 :: "
       "else fi }",
       6, 6, "deadlock"},
      {"byte x, y; chan c = [0] of { byte }; active proctype p() { if :: c!1 :: c?1 fi }", 1, 1, "deadlock"},
      {"byte x, y; chan c = [0] of { byte }; active proctype p() { { x == 9 } unless { c!1 } } active "
       "proctype q() { c?1 }",
       4, 4},
      {"byte x, y; chan c = [0] of { byte }; active proctype p() { c!1 } active proctype q() { { c?x } "
       "unless { c?y }; assert(y == 1) }",
       5, 5},
      {"byte x, y; chan c = [0] of { byte }; active proctype p() { atomic { c!1; x = 1 } } active proctype "
       "q() { c?1; assert(x == 1) }",
       8, 10, "assertion"},
      {"byte x, y; chan c = [0] of { byte }; active proctype p() { c!1; assert(x == 1) } active proctype q() "
       "{ atomic { c?1; x = 1 } }",
       6, 7},
      {"byte x, y; chan c = [0] of { byte }; active proctype p() { c!1 } active proctype q() { atomic { c?x; "
       "c!2 } } active proctype r() { d_step { c?2; y = 2 } }",
       5, 5},
      {"byte x, y; chan c = [0] of { byte }; active proctype p() { c!1 } active proctype q() { atomic { x = "
       "1; c?y } }",
       5, 5},
      {"byte x, y; chan c = [0] of { byte }; active proctype p() { atomic { if :: c!1 fi }; x = 1 } active "
       "proctype q() { c?1 }",
       8, 10},
      {"byte x, y; chan c = [0] of { byte }; active proctype p() { assert(len(c) == 0); empty(c); nfull(c) }",
       5, 5},
      {"byte x = 1, y = 2; chan c = [0] of { byte, byte }; active proctype p() { c!y, x; assert(x == 2 && y "
       "== 1) } active proctype q() { c?x, y }",
       6, 7},
      {"chan c = [0] of { byte }; active [7] proctype p() { byte v; end: do :: v == 0 -> c!_pid % 2 :: c?0 "
       ":: c?1 :: c?2 :: c?v :: c?_ od }",
       2106, 64612, "deadlock"},
  });
}

TEST(PromelaRules, Traces) {
  expect_results({
      {"chan c = [2] of { byte }; init { c!1; c?1; c!2; c?2 } trace { do :: c!1; c!2 od }", 6, 6},
      {"chan c = [2] of { byte }; init { c!1; c?1; c!2; c?2 } trace { do :: c?1 od }", 6, 6, "trace"},
      {"chan c = [2] of { byte }; init { c!1; c?1; c!2; c?2 } notrace { c!1; c?1 }", 6, 6, "trace"},
      {"chan c = [2] of { byte }; init { c!1; c?1; c!2; c?2 } notrace { c!2; c?1 }", 6, 6},
  });
}

}  // namespace
}  // namespace trawl::testing
