#include <gmock/gmock.h>

#include "common/errors.hpp"
#include "common/node/layout.hpp"
#include "common/reduce/ranges.hpp"
#include "tests/coordinator/import/promela/explore_text.hpp"
#include "tests/support/random_promela.hpp"
#include "tests/support/trawl_command.hpp"

namespace trawl::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Cases = std::vector<std::pair<std::string, std::string>>;

std::string refusal(const std::string& text, const ImportOptions& options = {}) {
  try {
    import_text(text, options);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(PromelaPreprocessor, ExpandsAsCDoes) {
  const Cases cases{
      {"#define N 3\n#define M (N + 1)\n", "x = M * 2"},
      {"#define f(a, b) a - b\n", "x = f(f(1, 0),\n -7)"},
      {"#define x x\n#define g(v) v\n#define h g\n", "x = h(8)"},
      {"#define glue(a, b) a ## b\n#define N 1\n#define N2 8\n", "x = glue(N, 2) + glue(, 0)"},
      {"#define say(f, ...) printf(f, ## __VA_ARGS__)\n", R"(say("a"); say("%d %d", 1, 2); x = 8)"},
      {"#define A\n#if defined(A) && !defined B && (0x10 >> 1 == 8 ? 1 : 1 / 0)\n#define V 8\n#endif\n",
       "x = V"},
      {"#if 0\n it's #error\n#if 1\n#else\n#endif\n#elif U + 2 > 1\n#define V 8\n#else\n#error no\n#endif\n",
       "x = V"},
      {"#define V 1\n#undef V\n#ifndef V\n#define V \\\n 8 /* a\n b */ // c\n#endif\n", "x = V"},
      {"\n\n\n\n\n\n\n", "x = __LINE__ /* a /* b */ */"},
  };
  for (const auto& [directives, body] : cases) {
    std::string text = directives;
    text.append("byte x; init { ").append(body).append("; assert(x == 8) }");
    EXPECT_EQ(explore_text(text).errors, "") << directives;
  }
  const Model model = import_text("#define show(e) printf(#e \": %d\", e)\ninit { show(1 +  2) }");
  EXPECT_EQ(model.events[EventId{0}].name, "1 + 2: %d");
}

TEST(PromelaPreprocessor, TakesDefinitionsAndIncludeFolders) {
  Sources sources;
  sources.add("lib/a.h", "#pragma once\n#include \"b.h\"\nbyte a = N;");
  sources.add("lib/b.h", "byte b = FLAG;");
  const std::string text = "#include <a.h>\n#include \"a.h\"\ninit { assert(a == 4 && b == 1) }";
  EXPECT_EQ(explore_text(text, {.defines = {"N=2+2", "FLAG"}, .include_folders = {"lib"}}, sources).errors,
            "");
}

TEST(PromelaDiagnostics, GiveThePlaceAndTheCause) {
  const Cases cases{
      {"init { x = 1 }", "m.pml:1:8: error: 'x' is not declared"},
      {"#define A y\ninit {\n  A++ }", "m.pml:3:3: error: 'y' is not declared"},
      {"byte x; init { x = 1 x = 2 }", "1:22: error: expected ';' after the statement, found 'x'"},
      {"init {\n if :: skip }", "2:13: error: expected 'fi' to close the 'if' of line 2"},
      {"byte x;", "no process would run"},
      {"/* open", "1:1: error: this comment is never closed"},
      {"init { printf(\"a) }", "this quote is not closed"},
      {"#if 1\n", "1:2: error: this conditional has no #endif"},
      {"#error too few\n", "#error too few"},
      {"#include \"none.h\"\n", "1:10: error: cannot find 'none.h'"},
      {"#define f(a) a\ninit { f(1, 2) }", "macro 'f' takes 1 arguments, not 2"},
      {"byte x; init { byte x }", "'x' is already declared"},
      {"byte a[2]; init { a = 1 }", "this array needs an index"},
      {"byte a[0]; init { skip }", "the array size must be a constant from 1"},
      {"typedef T { bit f }; T t; init { t.g = 1 }", "'t' has no field 'g'"},
      {"typedef T { bit f }; T t, u; init { t = u }", "a record is not a value here"},
      {"byte x; init { x!1 }", "this is not a channel"},
      {"chan c = [1] of { bit }; init { c!1, 1 }", "no channel carries 2 fields"},
      {"init { skip; chan c = [1] of { bit } }", "before the first statement"},
      {"init { goto A }", "'init' has no label 'A'"},
      {"init { A: goto A }", "these jumps go round for ever"},
      {"init { break }", "this 'break' is in no loop"},
      {"init { do :: d_step { skip; break } od }", "a jump cannot enter or leave a d_step"},
      {"init { if :: else :: if :: else fi fi }", "only one 'else'"},
      {"proctype p() { skip } init { run p() && true }", "'run' must be a whole statement"},
      {"proctype p(bit b) { skip } init { run p() }", "'p' takes 1 argument, not 0"},
      {"inline f() { f() } init { f() }", "inline 'f' calls itself"},
      {"byte x; init { x = _ }", "'_' can be written but not read"},
      {"bit x; init { skip } ltl { ([]x) + 1 }", "a temporal operator cannot be part of a value"},
      {"active [2] proctype p() { enabled(1 - _pid) }", "depends on whether it is enabled"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(refusal(text), HasSubstr(message)) << text;
  EXPECT_THAT(refusal("init { skip }", {.formulas = {"[] y"}}), HasSubstr("<--ltl>:1:4: error: 'y'"));
}

TEST(PromelaLimits, LengthIsNotNesting) {
  const std::string steps = repeated("x++; ", 5000);
  const std::string tests = repeated("x == 7 || ", 5000);
  const Explored result =
      explore_text("int x; init { atomic { " + steps + "}; assert(" + tests + "x == 5000) }");
  EXPECT_EQ(result.states, 4);
  EXPECT_EQ(result.errors, "");
}

TEST(PromelaRunTime, ErrorsAreReported) {
  const Cases cases{
      {"byte a[2], i = 2; init { a[i] = 1 }", "array index out of range"},
      {"typedef T { byte v[2] }; T t[2]; byte i = 2; init { t[0].v[i] = 1 }", "array index out of range"},
      {"byte a[2], i = 2; init { printf(\"%d\", a[i]) }", "array index out of range"},
      {"chan c[2] = [0] of { bit }; byte i = 2; init { c[i]?1 }", "array index out of range"},
      {"byte x; init { x = 1 / x }", "division by zero"},
      {"chan c; init { c!1 }", "this channel was never created"},
      {"chan g; proctype p() { chan c = [1] of { bit }; g = c } init { run p(); _nr_pr == 1; g!1 }",
       "has ended"},
      {"chan c = [1] of { bit, bit }; init { c!1 }", "have 2 fields, not 1"},
      {"chan c = [1] of { bit, bit }; init { c!1, 1; c?1 }", "have 2 fields, not 1"},
      {"chan c = [0] of { bit }; init { c?[1] }", "cannot be polled"},
      {"chan c = [0] of { bit }; init { d_step { skip; c!1 } }", "a d_step cannot send"},
      {"byte x; init { d_step { x = 1; x == 2 } }", "a d_step blocks"},
      {"byte x; init { atomic { do :: x++ od } }", "endless step"},
      {"byte x; active D_proctype p() { if :: x == 0 :: x < 1 fi }", "more than one option"},
      {"proctype p() { end: false } init { do :: run p() od }", "more than 255 processes"},
  };
  for (const auto& [text, message] : cases) {
    const Explored result = explore_text(text);
    EXPECT_EQ(result.errors, "runtime") << text;
    EXPECT_THAT(result.messages, HasSubstr(message)) << text;
  }
}

TEST(PromelaProcesses, CountedRunsNeedOneImportAndOthersFew) {
  const std::string counted =
      "proctype p(byte n) { end: false } init { byte i; for (i : 1 .. 50) { run p(i) } }";
  EXPECT_EQ(explore_text(counted).imports, 1);
  EXPECT_EQ(import_text(counted).machines.size(), 51);
  const Explored recursive =
      explore_text("proctype p() { if :: _pid < 200 -> run p() :: else fi; end: false } init { run p() }");
  EXPECT_EQ(recursive.states, 401);
  EXPECT_LE(recursive.imports, 9);
}

TEST(PromelaVariables, TakeOnlyTheBitsThatTheyNeed) {
  Model model = import_text(
      "mtype = { a, b, c }; mtype m[8]; bool f[16]; int n, k = 9;\n"
      "init { do :: n = (n + 1) % 8 :: m[n] = a :: f[n] = n < k od }");
  narrow_ranges(model);
  EXPECT_EQ(Layout::of(model)->node_words, 1);
}

TEST(PromelaProperties, AreNamedInOrder) {
  const Model model = import_text(
      "#define ok (x < 2)\nltl { []ok } byte x; ltl b { <>ok } init { accept: x++; progress: x++ }\n"
      "never { skip } never other { skip }",
      {.formulas = {"X ok"}, .invariants = {"x > 0 -> ok"}, .predicates = {"x == 1"}});
  std::vector<std::string> names;
  names.reserve(model.properties.size());
  for (const Property& property : model.properties) names.push_back(property.name);
  EXPECT_THAT(names, ElementsAre("ltl:ltl_0", "ltl:b", "never", "never:other", "accept", "progress",
                                 "ltl:option1", "invariant:1"));
  EXPECT_EQ(model.predicates[PredicateId{0}].text, "x == 1");
}

TEST(PromelaProperties, HaveSpinsVerdicts) {
  struct Row {
    std::string text;
    std::string property;
    int status;
  };
  const std::string counts = "byte x; active proctype p() { x = 1; A: atomic { x = 2; x = 3 } } ";
  const std::vector<Row> rows{
      {counts + "ltl f { [] x != 2 }", "ltl:f", 0},
      {counts + "ltl f { <>[](x == 3) && [](p@A <-> x == 1) }", "ltl:f", 0},
      {counts + "ltl f { x == 0 U x == 3 }", "ltl:f", 1},
      {counts + "ltl f { X (x == 1) }", "ltl:f", 0},
      {counts + "ltl f { false -> false -> false }", "ltl:f", 1},
      {counts + "never { x == 0; x == 1 }", "never", 1},
      {counts + "never { }", "never", 1},
      {counts + "never { x == 1; assert(false) }", "never", 0},
      {counts + "never { do :: atomic { x == 3 -> assert(x != 3) } :: true od }", "never", 1},
      {counts + "never { do :: x < 3 :: x == 3 -> break od; accept: do :: x == 3 od }", "never", 1},
      {"byte x; init { do :: atomic { x = 1; accept: x = 0 } od }", "accept", 1},
      {"byte x; init { x = 1; accept: x == 2 }", "accept", 1},
      {"byte x; init { x = 1; accept: x == 2 } never { do :: x < 2 od }", "never", 1},
      {"byte x; init { x = 1; accept: x == 2 } never { do :: x < 1 od }", "never", 0},
      {"byte x; init { do :: atomic { x = 1; progress: x = 0 } od }", "progress", 1},
      {"byte x; init { do :: x = 1; progress: x = 0 od }", "progress", 0},
  };
  const ScratchFolder folder;
  for (const Row& row : rows) {
    const CommandResult result = run_trawl(
        folder, {"check", folder.write("m.pml", row.text), "--property", row.property, "--threads", "1"});
    EXPECT_EQ(result.status, row.status) << row.text << '\n' << result.out << result.err;
  }
}

TEST(RandomPromela, ProgramsImportAndHaveNoRunTimeErrors) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    const Explored result = explore_text(random_promela(seed), {.formulas = {random_formula(seed, true)}});
    EXPECT_THAT(result.errors, ::testing::Not(HasSubstr("runtime")))
        << "seed " << seed << ": " << result.messages;
  }
}

}  // namespace
}  // namespace trawl::testing
