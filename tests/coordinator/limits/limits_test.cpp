// The limits of docs/limits.md, on the real binary under caps on memory, processor time and stack.
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <algorithm>

#include "common/deep_stack.hpp"
#include "tests/support/trawl_command.hpp"

namespace trawl::testing {
namespace {

using std::string;

#if defined(__has_feature)
constexpr bool sanitized = __has_feature(address_sanitizer) || __has_feature(thread_sanitizer);
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool sanitized = true;
#else
constexpr bool sanitized = false;
#endif

/// `pattern` `count` times, with `$` as 1, 2, 3 and so on, and `` ` `` as the number before.
string times(int count, std::string_view pattern) {
  string all;
  for (int i = 1; i <= count; ++i) {
    for (const char c : pattern) {
      if (c == '$' || c == '`') {
        all += std::to_string(c == '$' ? i : i - 1);
      } else {
        all += c;
      }
    }
  }
  return all;
}

/// An input that grows with a number.
struct Limit {
  /// A file's name, a colon and its text. There and in `command`, `%` is the number, and what stands between
  /// `<<<` and `>>>` is repeated that often, as by `times`.
  string input;
  /// At this size the model holds. Zero where that takes too long.
  int within;
  /// At this size it is refused with `message`.
  int beyond;
  string message;
  std::vector<string> command = {"check"};
};

string at_size(string text, int size) {
  for (std::size_t at = 0; (at = text.find('%', at)) != string::npos;)
    text.replace(at, 1, std::to_string(size));
  for (std::size_t open = 0; (open = text.find("<<<", open)) != string::npos;) {
    const std::size_t close = text.find(">>>", open);
    const string copies = times(size, text.substr(open + 3, close - open - 3));
    text.replace(open, close + 3 - open, copies);
    open += copies.size();
  }
  return text;
}

/// Lowers a soft limit of this process, and so of those that it starts.
class Cap {
 public:
  Cap(int resource, rlim_t most) : resource_(resource) {
    getrlimit(resource, &before_);
    const rlimit capped{std::min(most, before_.rlim_max), before_.rlim_max};
    setrlimit(resource, &capped);
  }
  ~Cap() { setrlimit(resource_, &before_); }
  Cap(const Cap&) = delete;
  Cap& operator=(const Cap&) = delete;

 private:
  int resource_;
  rlimit before_{};
};

CommandResult run(const Limit& limit, int size, const ScratchFolder& folder) {
  const std::size_t colon = limit.input.find(':');
  const string name = limit.input.substr(0, colon);
  folder.write(name, at_size(limit.input.substr(colon + 1), size));
  std::vector<string> words;
  words.reserve(limit.command.size() + 3);
  for (const string& word : limit.command) words.push_back(at_size(word, size));
  words.push_back(name);
  if (words[0] == "check") words.insert(words.end(), {"--threads", "1"});
  // Sanitizers reserve terabytes, and note the end of the stack at the start.
  const Cap memory(RLIMIT_AS, sanitized ? RLIM_INFINITY : rlim_t{2} << 30);
  const Cap stack(RLIMIT_STACK, sanitized ? deep_stack_bytes : 1 << 20);
  const Cap time(RLIMIT_CPU, sanitized ? 200 : 20);
  return run_trawl(folder, words);
}

void expect_limits(const std::vector<Limit>& limits, const ScratchFolder& folder = {}) {
  for (const Limit& limit : limits) {
    SCOPED_TRACE(limit.input);
    if (limit.within > 0) {
      const CommandResult within = run(limit, limit.within, folder);
      EXPECT_EQ(within.status, 0) << within.err.substr(0, 500);
    }
    const CommandResult beyond = run(limit, limit.beyond, folder);
    EXPECT_EQ(beyond.status, 2);
    EXPECT_THAT(beyond.err.substr(0, 500), ::testing::HasSubstr(limit.message));
  }
}

const string deep_code = "statements or expressions are nested more than 1000 deep";
const string deep_operators = "operators are nested more than 1000 deep";
const string deep_includes = "includes are nested more than 200 deep";

TEST(Limits, Promela) {
  const auto init = [](const string& body) { return "m.pml:int x; init { " + body + " }"; };
  const auto ltl = [](const string& formula) { return std::vector<string>{"check", "--ltl", formula}; };
  expect_limits({
      {init("x = <<<(>>>x<<<)>>>"), 995, 50'000, "m.pml:1:1018: error: " + deep_code},
      {init("<<<if :: x >= 0 -> >>>x++<<< fi>>>"), 995, 50'000, deep_code},
      {init("x = <<<x + >>>1"), 995, 50'000, deep_operators},
      {"m.pml:#if <<<!>>>1\n#endif\ninit { skip }", 995, 50'000, deep_code},
      {"m.pml:#define f(a) a\ninit { <<<f(>>>1<<<)>>> }", 0, 1001, "macros are nested more than 1000 deep"},
      {"m.pml:#include \"m.pml\"\n", 0, 0, deep_includes},
      {"m.pml:#include \"/dev/zero\"\n", 0, 0, "/dev/zero: error: larger than the limit of 64 MiB"},
      {"m.pml:#define A0 skip;\n<<<#define A$ A` A`\n>>>init { A% }", 10, 40,
       "4000000 tokens come from macros"},
      {"m.pml:#define g(a) a ## a\n#define f(a) g(a)\n<<<f(>>>x<<<)>>>", 0, 60, "tokens come from macros"},
      {"m.pml:inline f0() { " + times(500, ";") + "skip }<<<inline f$() { f`(); f`() }>>>init { f%() }", 8,
       40, "4000000 tokens come from inlines"},
      {"m.pml:inline f0() { skip }<<<inline f$() { f`() }>>>init { f%() }", 995, 1001, deep_code},
      {"m.pml:<<<'\\>>>", 0, 500'000, "this quote is not closed"},
      {"m.pml:typedef T0 { bit f }<<<typedef T$ { T` a, b }>>>init { skip }", 10, 40,
       "more than 1048576 values"},
      {"m.pml:typedef T {<<<bit f$;>>>} init { skip }", 10'000, 10'001, "more than 10000 fields"},
      {"m.pml:byte a[%]; init { a[5]++ }", 1'048'576, 2'000'000'000, "a constant from 1 to 1048576"},
      {"m.pml:chan c = [%] of { int }; init { c!1; c?1 }", 32'767, 32'768, "from 0 to 32767"},
      {"m.pml:chan c[%] = [1] of { bit }; init { c[7]!1 }", 255, 256, "more than 255 channels"},
      {"m.pml:byte x; active [%] proctype p() { x == _pid -> x++ }", 255, 256, "from 0 to 255"},
      {"m.pml:active [%] proctype p() { int a[100000]; skip }", 10, 200,
       "the running processes have more than"},
      {init("x = 1"), 900, 1001, deep_operators, ltl("<<<[] (x != -$) && >>>true")},
      {init("x = 1"), 6, 30, "ltl:option1 is too large", ltl("!(<<<<> (x == $) && >>>true)")},
      {init("x = 1"), 20, 900, "ltl:option1 is too large", ltl("<<<(x != -$) U >>>(x == 1)")},
  });
}

TEST(Limits, Xlia) {
  const auto system = [](const string& step, const string& declarations = "") {
    return "m.xlia:@xlia< system , 1.0 >: system S { @property: var int x = 0; " + declarations +
           " @moe: @run{ " + step + " } }";
  };
  const string machine = "m.xlia:@xlia< system , 1.0 >: system S { @machine: statemachine M { @region: ";
  const string last = "state<start> z { transition --> z; }";
  expect_limits({
      {system("x = <<<(>>>1<<<)>>>;"), 995, 50'000, deep_code},
      {system("<<<if x == 0 {>>>x = 1;<<<}>>>"), 995, 50'000, deep_code},
      {system("guard <<<!>>>true;"), 994, 50'000, deep_code},
      {system("x<<<.x>>> = 1;"), 0, 50'000, deep_code},
      {system("x = <<<x + >>>0;"), 995, 50'000, deep_operators},
      {system("if x == 5 { }<<< elseif x == -$ { }>>> else { x = 1; }"), 995, 1001, "more than 1000 cases"},
      {system("f%();", "routine f0() { x = 1; }<<<routine f$() { f`(); }>>>"), 1400, 3001,
       "more than 3000 deep"},
      {system("f%();", "routine f0() { x = 1; }<<<routine f$() { f`(); f`(); }>>>"), 10, 40,
       "more than 4000000 operations"},
      {system("", "type T0 struct { var int a; }<<<type T$ struct { var T` a; }>>> var T% t;"), 995, 1001,
       "types are nested more than 1000 deep"},
      {system("", "var int[%][%] a;"), 100, 1'000'000, "more than 1048576 cells"},
      {system("x = <<<9>>>;"), 4096, 4097, "more than 4096 digits"},
      {machine + "<<<state<start> s$ {>>>" + last + "<<<}>>> } }", 195, 201, "nested more than 200 deep"},
      {system("x = 1 - x;"), 200, 5000, deep_operators, {"check", "--ltl", "<<<[] (x != -$) && >>>true"}},
  });
}

TEST(Limits, C) {
  const auto program = [](const string& body, const string& declarations = "") {
    return "m.c:int x; " + declarations + "\nint main(void) { " + body + " }";
  };
  const string deep = "statements or expressions are nested more than 3000 deep";
  const ScratchFolder folder;
  folder.write("leaf.lut", "a\thide\n");
  folder.write("t.c", "int main(void) { }");
  expect_limits(
      {
          {program("x = <<<(>>>1<<<)>>>;"), 995, 50'000, "bracket nesting level exceeded maximum of 1000"},
          {program("x = <<<x + >>>1;"), 2990, 20'000, "m.c:2:22: error: " + deep},
          {program("<<<if (x == $) x = 1; else >>>x = 2;"), 2990, 4000, deep},
          // So many overflow Clang's stack before trawl sees them.
          {program("x = <<<!>>>x;"), 2990, sanitized ? 3001 : 1'000'000, deep},
          {program("a[x] = 1;", "int a[%];"), 262'144, 262'145, "more than 262144 values"},
          {program("<<<a$[x] = 1;>>>", "<<<int a$[250000];>>>"), 4, 200, "more than 1048576 values"},
          {program("x = 1;"), 995, 1001, deep_operators, {"check", "--invariant", "<<<x != -$ && >>>1"}},
          {"m.json:<<<[>>><<<]>>>", 0, 1'000'000, "not a compilation database"},
          {"t.lut:Include t.lut\n", 0, 0, deep_includes, {"check", "t.c"}},
          {"t.lut:<<<Include leaf.lut\n>>>",
           10'000,
           10'001,
           "more than 10000 files are included",
           {"check", "t.c"}},
      },
      folder);
}

TEST(Limits, Charts) {
  const auto scxml = [](const string& states) {
    return "m.scxml:<scxml><datamodel><data id='x' expr='0'/></datamodel>" + states + "</scxml>";
  };
  const auto guarded = [&](const string& condition) {
    return scxml("<state id='a'><transition event='e' cond='" + condition + "' target='a'/></state>");
  };
  const auto chart = [](const string& main, const string& declarations = "") {
    return "m.lsc:external object u object a, b var x: 0..9 " + declarations +
           " universal C { prechart { u -> a: go } main { a => b: m " + main + " } }";
  };
  expect_limits({
      {scxml("<<<<state id='s$'><transition event='e' target='s1'/> >>><<<</state> >>>"), 198, 100'000,
       "elements are nested more than 200 deep"},
      {scxml("<state id='a'<<< a$='1'>>> ><transition event='e'/></state>"), 1000, 10'000,
       "10000 attributes"},
      {guarded("<<<x + >>>1 == 1"), 995, 50'000, deep_operators},
      {guarded("<<<(>>>x<<<" + times(900, "+x") + ")>>> == 0"), 1, 100, deep_operators},
      {guarded("<<<(x == 1 || true == >>>(x == 0)<<<)>>>"), 200, 990, deep_operators},
      {"m.sbs:I-Logix-RPY-Archive\n<<<{ A - b = >>>", 0, 50'000, "objects are nested more than 200 deep"},
      {"m.puml:<<<opt\nA->B: m\nB->A: r\n>>><<<end\n>>>", 198, 201,
       "fragments are nested more than 200 deep"},
      {"m.puml:<<<L` -> L$: m\n>>>", 999, 1000, "1000 lifelines"},
      {"m.puml:!procedure p0()\nA->B: m\n!endprocedure\n<<<!procedure p$()\np`()\n!endprocedure\n>>>p%()",
       995, 1001, "macros are nested more than 1000 deep"},
      {chart("condition <<<(>>>x < 5<<<)>>>"), 995, 50'000, "more than 1000 terms"},
      {chart("<<<if x == 0 { >>>a => b: n<<<}>>>"), 198, 50'000, "nested deeper than the limit of 200"},
      {chart("", "<<<object o$ >>>"), 9990, 10'000, "more than 10000 objects"},
  });
}

TEST(Limits, ALoopThatCanBeLeftInEachRoundIsReplayedInLittleMemory) {
  const ScratchFolder folder;
  const Limit loop{.input = "m.pml:int x; init { atomic { do :: x++ :: break od }; assert(x < 0) }",
                   .command = {"simulate"}};
  const CommandResult result = run(loop, 0, folder);
  EXPECT_EQ(result.status, 1) << result.err;
  EXPECT_THAT(result.out, ::testing::HasSubstr("assert(x < 0)"));
}

TEST(Limits, AStepWithManyUnknownsIsSimulatedQuickly) {
  const Limit array{
      .input = "m.xlia:@xlia< system , 1.0 >: system S { @property: var int[%] m; @moe: @run{ m[0] = 1; } }",
      .command = {"simulate", "--steps", "2"}};
  EXPECT_EQ(run(array, 50'000, {}).status, 0);
}

TEST(Limits, ProtocolsAndSettings) {
  const ScratchFolder folder;
  folder.write("a.pml", "init { skip }");
  folder.write("d40.fractal", "<definition name='a'/>");
  for (int i = 0; i < 40; ++i) {
    folder.write("d" + std::to_string(i) + ".fractal",
                 at_size("<definition name='a' extends='d%' definition='d%'/>", i + 1));
  }
  const string deep_keys = "keys are nested more than 200 deep";
  expect_limits(
      {
          {"m.bp:<<<(NULL ; >>>NULL<<<)>>>", 200, 50'000, "nested deeper than the limit of 200"},
          {"m.fractal:<definition name='a' extends='d%'/>", 0, 1, "more than 10000 definitions are included"},
          {"m.toml:<<<\"#\".>>>a = 1", 0, 1'000'000, deep_keys},
          {"m.toml:<<<'\"'.>>>a = 1", 0, 1'000'000, deep_keys, {"campaign"}},
          {"m.toml:a = <<<[>>>", 0, 50'000, "depth of 256", {"campaign"}},
          {"m.toml:[[model]]\nfile = 'a.pml'\nsweep = {<<<A$ = [1, 2], >>>B = [1]}",
           0,
           70,
           "10,000 variants",
           {"campaign"}},
          {"m.toml:[<<<=>>>a]", 0, 1, "m.toml:1:2: error", {"campaign"}},
          {"m.toml:a = <<<é>>>", 0, 1, "m.toml:1:5: error", {"campaign"}},
          {"m.sew:workflow {<<<a {>>>", 0, 50'000, "blocks are nested more than 200 deep", {"run"}},
          {"m.json:{\"format\": <<<[>>><<<]>>>}", 0, 1'000'000, "not a trace", {"replay"}},
          {"m.pml:init { skip }", 10'000'000, 10'000'001, "from 0 to 10000000", {"check", "--depth", "%"}},
      },
      folder);
}

}  // namespace
}  // namespace trawl::testing
