#include "tests/coordinator/verdict/cases.hpp"

namespace trawl::testing {
namespace {

TEST(Verdict, JudgesValuesTimesAndSilence) {
  const std::string on = "delta = 2\ninput press\noutput lamp(true)\n";
  expect(examples + "stair_light.xlia",
         {{on + "delta = 60\noutput lamp(false)\ndelta = 1000", "accepted"},
          {on + "delta = 59.5\ndelta = 1/2\noutput lamp(*)", "accepted"},
          {on + "delta = 60", "accepted"},
          {"", "accepted"},
          {"input press", "accepted-within-step"},
          {on + "delta = 60.000000000000000000001\noutput lamp(false)", "late-output 5"},
          {on + "delta = 59\noutput lamp(false)", "early-output 5"},
          {on + "delta = 60\noutput lamp(true)", "wrong-values 5"},
          {"output lamp(true)", "unexpected-output 1"},
          {on + "delta = 61\n# nothing\n", "forbidden-silence 4"},
          {on + "delta = 61\ninput press", "forbidden-silence 5"},
          {"input press\ndelta = 1", "forbidden-silence 2"},
          {"input press\ndelta = 1\noutput lamp(true)", "late-output 3"},
          {on + "delta = 60\ninput press", "unexpected-input 5"},
          {"input press\ninput press", "unexpected-input 2"}});
}

TEST(Verdict, TakesToleranceScaleStartAndCompleteness) {
  const std::string model = examples + "stair_light.xlia";
  const std::string on = "time = 2\ninput press\ntime = 2.1\noutput lamp(true)\n";
  expect(model,
         {{on + "time = 62.2\noutput lamp(false)", "accepted"},
          {on + "time = 62.21\noutput lamp(false)", "late-output 6"},
          {on + "time = 61.89\noutput lamp(false)", "early-output 6"},
          {on + "time = 62.2", "accepted"},
          {on + "time = 62.21", "forbidden-silence 5"}},
         {"--tolerance", "0.1"});
  expect(model,
         {{"time = 1e9\ninput press\noutput lamp(1)\ntime = 1000000000.06\noutput lamp(0)", "accepted"}},
         {"--time-scale", "1000", "--start", "first"});
  expect(model, {{"time = 4\ninput press", "bad-log 1", "backwards"}}, {"--start", "5"});
  expect(model,
         {{"input press\noutput lamp(true)", "missing-output 2"},
          {"input press", "missing-output 1"},
          {"input press\noutput lamp(true)\ninput press", "accepted"}},
         {"--complete"});
}

TEST(Verdict, FollowsHiddenStepsAndRendezvous) {
  const std::string model = examples + "dispatch.xlia";
  expect(model, {{"input order(3)\ndelta = 5\noutput quote(15)", "accepted"},
                 {"input order(3)\ndelta = 5.5\noutput quote(15)", "late-output 3"},
                 {"input order(12)\ndelta = 3\noutput quote(48)", "early-output 3"},
                 {"input order(*)\ndelta = 7\noutput quote(80)", "accepted"},
                 {"input order(*)\ndelta = 7\noutput quote(45)", "wrong-values 3"},
                 {"input order(3)\ndelta = 5", "accepted"},
                 {"input order(3)\ndelta = 6", "forbidden-silence 2"}});
  expect(model,
         {{"delta = 1\noutput quote(5)\ninput order(9)\ndelta = 4\noutput quote(40)", "accepted"},
          {"output quote(5)", "early-output 1"}},
         {"--only", "quote"});
  expect(model,
         {{"input ask(10)\ndelta = 8\noutput answer(40)\ndelta = 99", "accepted"},
          {"input ask(10)\ndelta = 8\noutput answer(50)", "wrong-values 3"},
          {"input ask(10)\ndelta = 9", "forbidden-silence 2"},
          {"input ask(21)", "unexpected-input 1"},
          {"input order(1)", "bad-log 1", "unknown port"}},
         {"--component", "Pricer", "--complete"});
}

TEST(Verdict, KeepsEveryChoiceAndUnknownOpen) {
  const std::string model =
      system_of("", "var int secret; var int x = 0; port input a(int); port output b(int); port output c;",
                {"state< start > s { transition --> l { input a(x); } transition --> r { input a(x); } }"
                 "state l { transition --> s { output b(secret + x); } }"
                 "state r { transition --> s { guard secret > 5; output c; } }"});
  expect(model,
         {{"input a(1)\noutput b(8)\ninput a(2)\noutput c\ninput a(0)\ndelta = 9\noutput b(7)", "accepted"},
          {"input a(1)\noutput b(8)\ninput a(2)\noutput b(8)", "wrong-values 4"},
          {"input a(1)\noutput b(6)\ninput a(2)\noutput c", "unexpected-output 4"}});
  expect(model, {{"input a(1)", "accepted"}, {"input a(1)\noutput c\ninput a(1)", "missing-output 3"}},
         {"--complete"});
}

TEST(Verdict, OrdersTheEventsOfOneStepByCause) {
  const std::string ports = "port input a; port output b; port output c; port output d; port m;";
  expect(system_of("", ports,
                   {"state< start > s { transition --> s { output b; output c; } }",
                    "state< start > s { transition --> s { output d; } }"},
                   "@moe:\n@schedule{ |and| run M0; run M1; }"),
         {{"output d\noutput b\noutput c\noutput b\noutput d\noutput c", "accepted"},
          {"output d\noutput c", "unexpected-output 2"},
          {"output d\noutput d", "unexpected-output 2"}});
  expect(system_of("", ports,
                   {"state< start > s { transition --> s { input m; output b; } }",
                    "state< start > s { transition --> s { input a; output m; } }"},
                   "@com:\nconnect< rdv > { output m; input m; }"),
         {{"input a\noutput b", "accepted"}, {"output b\ninput a", "unexpected-output 1"}});
}

TEST(Verdict, NeverFailsWhatItCouldNotFollow) {
  expect(
      system_of("", "var int n = 0; port output b(int);",
                {"state< start > s { transition --> s { n = n + 2; } transition --> s { output b(n); } }"}),
      {{"output b(4)\noutput b(1000)", "accepted"}, {"output b(3)", "undecided 1", "limit of 2000 states"}},
      {"--max-states", "2000"});
  expect(system_of("", "var int n = 0; port input a(int); port output b(int);",
                   {"state< start > s { transition --> t { input a(n); } }"
                    "state t { transition --> s { output b(6 / n); } }"}),
         {{"input a(2)\noutput b(4)", "wrong-values 2"},
          {"input a(0)\noutput b(4)", "undecided 2", "has an error at"}});
  expect(
      system_of(
          "", "var int n; port output b; port output c;",
          {"state< start > s { transition --> s { { |or#else| { guard n > 0; output b; } output c; } } }"}),
      {{"output b", "accepted"}, {"output c", "undecided 1", "possible at all"}});
}

TEST(Verdict, RunsLoopsOnTheRecordedValues) {
  expect(
      system_of(
          "", "var int n = 0; var int sum = 0; port input a(int); port output b(int);",
          {"state< start > s { transition --> s { input a(n); while (n > 0) { sum = sum + n; n = n - 1; } } "
           "transition --> s { output b(sum); } }"}),
      {{"input a(2000)\noutput b(2001000)", "accepted"}, {"input a(3)\noutput b(7)", "wrong-values 2"}});
}

TEST(Verdict, OverlooksAHiddenCounterThatNothingReads) {
  expect(system_of("", "var int i = 0; var int k = 0; port there(int); port back(int); port output b(int);",
                   {"state< start > s { transition --> t { output there(i + 1); } }"
                    "state t { transition --> s { input back(i); } transition --> t { output b(1); } }",
                    "state< start > s { transition --> t { input there(k); } }"
                    "state t { transition --> s { output back(k); } }"},
                   "@com:\nconnect< rdv > { output there; input there; }\nconnect< rdv > { output back; "
                   "input back; }"),
         {{"output b(1)", "accepted"}, {"output b(2)", "wrong-values 1"}});
}

TEST(Verdict, FollowsHiddenInputsThroughRemaindersAndProducts) {
  expect(system_of("", "var int x = 0; var int sum = 0; port input a(int); port output b(int);",
                   {"state< start > s { transition --> t { input a(x); guard 0 <= x <= 40;"
                    " sum = (sum * x + 1) % 23; } } state t { transition --> s { output b(sum % 10); } }"}),
         {{"output b(1)\n" + repeated("output b(5)\noutput b(3)\noutput b(8)\n", 10), "accepted"},
          {"output b(2)", "wrong-values 1"},
          {"output b(1)\noutput b(7)\noutput b(10)", "wrong-values 3"}},
         {"--hide", "a"});
  // There is room for the unknown, and none for its cases.
  expect(system_of("", "var int x = 0; var int y = 0; port input a(int); port output b(int);",
                   {"state< start > s { transition --> t { input a(x); guard 0 <= x <= 99; y = x % 50; } }"
                    "state t { transition --> u { output b(y); } } state u { }"}),
         {{"output b(49)", "accepted"}, {"output b(50)", "wrong-values 1"}},
         {"--hide", "a", "--max-states", "8"});
}

TEST(Verdict, JudgesEventsOnPortsThatNothingUses) {
  const std::string model =
      system_of("", "port input a; port output b; port input spare(int); port output alarm(int, bool);",
                {"state< start > s { transition --> s { input a; output b; } }"});
  expect(model, {{"input a\noutput b\noutput alarm(1, true)", "unexpected-output 3"},
                 {"input spare(3)", "unexpected-input 1"},
                 {"output spare(3)", "bad-log 1", "is an input"},
                 {"output siren", "bad-log 1", "unknown port"}});
  expect(model, {{"input a\noutput alarm(1, true)\noutput b", "accepted"}}, {"--hide", "alarm"});
  expect(model, {{"output alarm(1, true)\noutput b", "accepted"}}, {"--only", "b"});
}

TEST(Verdict, TakesWhatChartsSendToExternalObjectsAsOutputs) {
  const ScratchFolder folder;
  const std::string shop =
      "external object user\nobject till, bank\nmessage pay(1..3), receipt(1..3)\n"
      "universal Pay { prechart { user -> till: pay(V) }\nmain { till -> bank: book\n";
  expect(folder.write("plain.lsc", shop + "till -> user: receipt(V) } }"),
         {{"input pay(2)\noutput receipt(2)\ninput pay(1)\noutput receipt(1)", "accepted"},
          {"input pay(2)\noutput receipt(3)", "wrong-values 2"},
          {"input pay(2)", "missing-output 1"},
          {"input pay(2)\noutput book", "bad-log 2", "unknown port"}},
         {"--complete"});
  expect(
      folder.write("timed.lsc",
                   "external object user\nobject till\n"
                   "universal Pay { prechart { user => till: pay }\nmain { T := Time\ntill -> user: receipt\n"
                   "condition Time <= T + 3 } }"),
      {{"delta = 7\ninput pay\ndelta = 3\noutput receipt", "accepted"},
       {"delta = 7\ninput pay\ndelta = 4\noutput receipt", "late-output 4"},
       {"input pay\ndelta = 4", "forbidden-silence 2"},
       {"input pay\noutput receipt\ndelta = 9\ninput pay\ndelta = 4\noutput receipt", "late-output 6"}});
}

TEST(Verdict, NeverFailsWhereTheModelStopsShort) {
  const ScratchFolder folder;
  expect(folder.write("crowd.lsc",
                      "external object user\nobject box\nmessage put(0..9, 0..1), got(0..9)\n"
                      "universal Keep { prechart { user => box: put(V, W)\nuser => box: ask }\n"
                      "main { box => user: got(V) } }\n"
                      "universal Echo { prechart { user => box: ping }\nmain { box => user: pong } }"),
         {{"input ping\noutput got(1)", "unexpected-output 2"},
          {[] {
             std::string log;
             for (int value = 0; value < 20; ++value)
               log += fmt::format("input put({}, {})\n", value / 2, value % 2);
             return log;
           }(),
           "undecided 15", "more live copies"}});
  expect(examples + "lsc/station.lsc",
         {{"input openStation\ninput tap(2, expired)\noutput beep(2)", "accepted"},
          {"input openStation\ninput tap(2, expired)\noutput beep(3)", "wrong-values 3"}});
  expect(examples + "lsc/conversation.lsc", {{"input call(1)\ninput call(5)", "undecided 2", "each class"}});
}

TEST(Verdict, MakesRoomInUnboundedQueues) {
  expect(system_of("", "var fifo< int > q; var int n = 0; port input a(int); port output b(int);",
                   {"state< start > s { transition --> s { input a(n); q <=< n; } transition --> s { q >=> "
                    "n; output b(n); } }"}),
         {{repeated("input a(1)\n", 100) + repeated("output b(1)\n", 100), "accepted"},
          {repeated("input a(1)\n", 100) + repeated("output b(1)\n", 101), "unexpected-output 201"}});
}

TEST(Verdict, KeepsFewStatesWhereHiddenStepsResetAClock) {
  expect(system_of("timed", "var clock c = 0; port output b;",
                   {"state< start > s { transition --> s { c := 0; } transition --> s { tguard c >= 3; "
                    "output b; } }"}),
         {{repeated("delta = 3.5\noutput b\n", 300), "accepted"}, {"delta = 2\noutput b", "early-output 2"}},
         {"--max-states", "20"});
}

TEST(Verdict, ReadsPromelaChannelsAsPorts) {
  const std::string model =
      "mtype = {add, clear}; chan in = [0] of {mtype, byte}; chan out = [0] of {byte}; chan mid = [1] of "
      "{byte};\n"
      "active proctype Front() { byte x, sum; do :: in?add,x -> sum = sum + x; mid!sum :: in?clear,x -> sum "
      "= 0 od }\n"
      "active proctype Back() { byte y; do :: mid?y -> out!y od }\n";
  const Words ports{"--port", "in", "--port", "out", "--complete"};
  expect(model,
         {{"input in(add, 200)\ninput in(add, 100)\noutput out(200)\noutput out(44)", "accepted"},
          {"input in(add, 1)\noutput out(2)", "wrong-values 2"},
          {"input in(add, 1)", "missing-output 1"},
          {"input in(add, 256)", "unexpected-input 1"},
          {"input in(more, 1)", "bad-log 1", "one of"}},
         ports);
  expect(
      "chan in = [0] of {byte}; chan out = [0] of {byte}; chan spare = [0] of {byte};\n"
      "active proctype P() { byte x; int n; do :: in?x -> out!x :: n++; assert(n != 0) od }\n",
      {{"input in(1)\noutput out(1)", "accepted"},
       {"input in(1)\noutput out(2)", "wrong-values 2"},
       {"output spare(1)", "unexpected-output 1"}},
      {"--port", "in", "--port", "out", "--port", "spare", "--workers", "2"});
  expect(
      "chan mid = [1] of {byte}; chan back = [0] of {byte};\n"
      "active proctype User() { byte x; do :: mid!x; back?x; x = x % 5 od }\n"
      "active proctype Doubler() { byte y; do :: mid?y -> back!2 * y + 1 od }\n",
      {{"input mid(0)\noutput back(1)\ninput mid(1)\noutput back(3)", "accepted"},
       {"input mid(0)\noutput back(2)", "wrong-values 2"},
       {"input mid(4)", "unexpected-input 1"}},
      {"--component", "Doubler"});
}

TEST(Verdict, SilenceIsNotProvedWhereTheModelLeavesCodeOut) {
  const ScratchFolder folder;
  const std::string chart =
      folder.write("opaque.scxml", R"xml(<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0">
<datamodel><data id="n" expr="0"/></datamodel>
<state id="a"><transition event="go" target="b"><script>n = mystery(n)</script></transition><transition event="rest"/></state>
<state id="b"><transition cond="n == 1" target="a"><send event="beep" target="#_parent"/></transition></state></scxml>)xml");
  expect(chart, {{"input rest", "accepted"}, {"input go", "undecided 1", "opaque code"}}, {"--complete"});
}

}  // namespace
}  // namespace trawl::testing
