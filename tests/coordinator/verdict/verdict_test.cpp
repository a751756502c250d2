#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "coordinator/run/workers/mpirun.hpp"
#include "coordinator/testing/log_values.hpp"
#include "tests/support/child_output.hpp"
#include "tests/support/trawl_command.hpp"

namespace trawl::testing {
namespace {

using ::testing::HasSubstr;
using Words = std::vector<std::string>;

const std::string examples = TRAWL_SOURCE_DIR "/configs/examples/";

struct Case {
  std::string log;
  /// The reason, and after a space the line, if there is one.
  std::string expected;
  /// Part of the message.
  std::string message;
};

int status_of(const std::string& verdict) {
  return std::map<std::string, int>{{"pass", 0}, {"fail", 1}, {"error", 2}, {"inconclusive", 3}}.at(verdict);
}

/// Judges all logs in one run, so that none may disturb the next.
void expect(const std::string& model, const std::vector<Case>& cases, const Words& options = {},
            const std::string& extension = "txt") {
  const ScratchFolder folder;
  Words arguments{"verdict", model, "--json", "--threads", "1"};
  if (model.find('\n') != std::string::npos)
    arguments[1] = folder.write(model.starts_with("@xlia") ? "model.xlia" : "model.pml", model);
  for (std::size_t i = 0; i < cases.size(); ++i)
    arguments.push_back(folder.write(fmt::format("{}.{}", i, extension), cases[i].log));
  arguments.insert(arguments.end(), options.begin(), options.end());
  const CommandResult result = run_trawl(folder, arguments);
  const nlohmann::json report = result.json();
  EXPECT_EQ(result.status, status_of(report["verdict"]));
  ASSERT_EQ(report["logs"].size(), cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const nlohmann::json& log = report["logs"][i];
    const std::string line = log["line"].is_null() ? "" : " " + log["line"].dump();
    EXPECT_EQ(log["reason"].get<std::string>() + line, cases[i].expected)
        << cases[i].log.substr(0, 400) << log;
    EXPECT_THAT(log["message"].get<std::string>(), HasSubstr(cases[i].message));
  }
}

std::string system_of(const std::string& kind, const std::string& declarations,
                      const std::vector<std::string>& machines, const std::string& rest = "") {
  std::string text = fmt::format("@xlia< system , 1.0 >:\n{} system< and > S {{\n@property:\n{}\n@machine:\n",
                                 kind, declarations);
  for (std::size_t i = 0; i < machines.size(); ++i)
    text += fmt::format("statemachine M{} {{\n@region:\n{}\n}}\n", i, machines[i]);
  return text + rest + "\n}\n";
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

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

const std::string echo =
    system_of("timed",
              "type Colour enum { red, green } var Colour k; var string s; var rational r; var clock c = 0;"
              "port input say(string, rational, Colour); port output said(string, rational, Colour);",
              {"state< start > a { transition --> b { input say(s, r, k); c := 0; } }"
               "state b { transition --> a { tguard c == 1 / 10.0; output said(s, r, k); } }"});

TEST(Logs, TheOfflineFormatIsReadAsPeopleSaveIt) {
  expect(echo, {{"\xEF\xBB\xBF# caf\xE9\r\nTRACE NUMBER 1\r\n\r\n\tINPUT  S.M0->say( \"a, "
                 "\\\"b\\\")\\u00e9\" , 1/4 , Colour.red );\r\n"
                 "\t$delay = 0.1 // soon\r\n\tOUTPUT said({'a, \"b\")\xC3\xA9', 25e-2}, red)\r\n",
                 "accepted"},
                {"3\rsay?\"\",1,green\r0.1\rsaid!\"\",1,green\r", "accepted"},
                {"\ninput shout", "bad-log 2", "unknown port 'shout'"},
                {"output say(\"\", 1, red)", "bad-log 1", "is an input"},
                {"input say(1, 1, red)", "bad-log 1", "a text in quotes"},
                {"input say(\"\", x, red)", "bad-log 1", "a number"},
                {"input say(\"\", 1/0, red)", "bad-log 1", "a number"},
                {"input say(\"\", 1)", "bad-log 1", "takes 3 values"},
                {"input say(\"a, 1, red)", "bad-log 1", "not closed"},
                {"delta = -1", "bad-log 1", "backwards"},
                {"time = 5\ndelta = 1\ntime = 5.5", "bad-log 3", "backwards"},
                {"output said(\"\", 1, red)\n\ndelta = soon", "bad-log 3", "not a number"},
                {"hello", "bad-log 1", "expected"},
                {std::string("\xFF\xFE"
                             "d\0e\0",
                             6),
                 "bad-log 1", "UTF-16"},
                {"\n" + std::string(2 << 20, 'x'), "bad-log 2", "longer than"}});
}

TEST(Logs, PortsOfOneNameAreToldApartByMachineOrValues) {
  const auto machine = [](const char* name, const char* type, const char* value) {
    return fmt::format(
        "statemachine {} {{ @public: port output p({}); @region: state< start > s {{ transition --> s {{ "
        "output p({}); }} }} }}\n",
        name, type, value);
  };
  expect("@xlia< system , 1.0 >:\nsystem< and > S {\n@machine:\n" + machine("A", "int", "2") +
             machine("B", "int", "3") + machine("C", "string", "\"x\"") + "}\n",
         {{"output p(2)\noutput p(3)\noutput p(\"x\")\noutput B->p(3)", "accepted"},
          {"output A.p(3)", "wrong-values 1"},
          {"output p(true)", "bad-log 1", "must be"}});
}

TEST(Logs, ANumberCountsAsItsClass) {
  const Field field{.names = {{0, "[0]"}, {1, "[1..3, 7]"}, {2, "[4..6, 8..]"}}};
  for (const auto& [text, expected] :
       std::map<std::string, int>{{"0", 0}, {"2", 1}, {"7", 1}, {"99", 2}, {"[1..3, 7]", 1}}) {
    conformance::Datum datum;
    ASSERT_TRUE(read_value({text}, field, datum)) << text;
    EXPECT_EQ(datum.number.get_d(), expected) << text;
  }
}

TEST(Logs, CsvHasItsColumnsInAnyOrder) {
  expect(echo,
         {{"time,direction,port,values\r\n1,in,say,\"a,\"\"\nb\",1.5,red\r\n1.1,out,said,\"a,\"\"\nb\",3/"
           "2,red\r\n",
           "accepted"},
          {"Port;Delta;Text;Number;Colour\nsay;0;;1;red\nsaid;0,1;;1;red\n;7;;;", "accepted"},
          {"time,port,note,value\n0,say,x,\"'a',1,red\"\n0.2,,,", "forbidden-silence 3"},
          {"0,input,say,a,1,red\n0.1,output,said,b,1,red", "wrong-values 2"},
          {"timestamp,port\n2024-02-29T23:59:59.95Z,say,a,1,red\n2024-03-01 01:00:00.05+01:00,said,a,1,red",
           "accepted"},
          {"port\nsay,a,1,red", "bad-log 2", "no 'time'"},
          {"when,what\n1,say", "bad-log 1", "no column 'port'"},
          {"time,direction,port\n1,up,say", "bad-log 2", "direction"},
          {"time,port\n1,say,\"a", "bad-log 2", "not closed"}},
         {}, "csv");
}

TEST(Logs, CsvIsReadAsSpreadsheetsSaveIt) {
  const std::string said = "\r\n1,35;output;said;a;3/2;red\r\n";
  expect(
      echo,
      {{"\xEF\xBB\xBFsep=;\r\n;;;\r\n\"Time (s)\";\"Direction\";\"Port\";;;\r\n1,25;input;say;a;1,500;red" +
            said,
        "accepted"},
       {"1,25;input;say;a;1,5;red" + said, "accepted"},
       {"1,25;input;say;a;1,6;red" + said, "wrong-values 2"},
       {"time,port\n\"1,25\",say,a,\"1,5\",red\n\"1,35\",said,a,1.5,red", "accepted"},
       {"time\tport\n1,25\tsay\ta\t0,125\tred\n1,35\tsaid\ta\t1/8\tred", "accepted"},
       {"time,port\n1,say,a,\"1,500\",red", "bad-log 2", "decimals or thousands"},
       {"time,port,v3,v1,v2\n1,say,red,a,2", "accepted"},
       {"time,port,text,size,number,colour\n1,say,a,,2,red", "accepted"}});
}

TEST(Logs, JsonLinesKeepDecimalsExact) {
  const std::string first =
      R"({"time": 0.2, "input": "say", "values": {"s": "a", "r": 0.1, "k": "red"}, "note": [1]})"
      "\n";
  expect(echo,
         {{first + R"({"time": 0.3, "direction": "output", "port": "said", "values": ["a", "1/10", null]})",
           "accepted"},
          {first + R"({"delta": 0.11})", "forbidden-silence 2"},
          {first + R"({"time": 0.1})", "bad-log 2", "backwards"},
          {first + R"({"time": 0.3, "output": "said", "values": [1, 1, "red"]})", "bad-log 2", "a text"},
          {first + R"({"time": 0.3,)", "bad-log 2", "not one JSON object"},
          {R"({"time": 1, "name": "say"})", "bad-log 1", "unknown key 'name'"},
          {R"({"time": 0, "input": "say", "v2": 1, "v3": "red", "v1": "a", "host": "h"})"
           "\n"
           R"({"time": 0.1, "host": "h"})",
           "accepted"},
          {first + R"({"other": 1})", "bad-log 2", "has no"},
          {first + "{\"values\": " + std::string(200'000, '['), "bad-log 2", "not one JSON object"}});
}

TEST(Verdict, ReportsAsTextAndJunit) {
  const ScratchFolder folder;
  const std::string model = examples + "dispatch.xlia";
  const CommandResult piped =
      run_trawl(folder, {"verdict", model, "-"}, read_file(examples + "dispatch.log"));
  EXPECT_EQ(piped.status, 1);
  EXPECT_EQ(piped.out,
            "-:12: fail: this output comes too late (delta = 21/2)\n    output quote(48)\n"
            "  after 5 events, the model allows:\n    output quote(48) if 4 <= delta <= 10\n");

  folder.write("a<&.log", "output refused");
  folder.write("b.log", "input order(1)\ninput order(1)");
  folder.write("c.log", "input order(1)");
  const CommandResult all = run_trawl(folder, {"verdict", model, ".", "gone.log", "--junit", "out.xml"});
  EXPECT_EQ(all.status, 2);
  EXPECT_THAT(all.err, HasSubstr("gone.log: error: cannot read"));
  EXPECT_THAT(all.out, HasSubstr("4 logs: 1 pass, 1 fail, 1 inconclusive, 1 with errors"));
  const std::string xml = read_file(folder.path() / "out.xml");
  EXPECT_THAT(xml, HasSubstr(R"(tests="4" failures="1" errors="1" skipped="1")"));
  EXPECT_THAT(xml, HasSubstr("a&lt;&amp;.log"));

  for (const Words& usage : {Words{"--hide", "nothing"}, {"--component", "Nobody"}, {"--tolerance", "-1"}}) {
    const CommandResult refused = run_trawl(folder, {"verdict", model, "c.log", usage[0], usage[1]});
    EXPECT_EQ(refused.status, 2) << refused.err;
  }
}

TEST(Verdict, WorkersAndThreadsGiveTheSameReport) {
  const ScratchFolder folder;
  for (int i = 0; i < 12; ++i)
    folder.write(fmt::format("{}\xE9.log", i),
                 fmt::format("input order(3)\ndelta = {}\noutput quote(15)", i));
  folder.write("bad.log", "input order(\xE9)");
  const std::string model = examples + "dispatch.xlia";
  const CommandResult alone = run_trawl(folder, {"verdict", model, ".", "--threads", "1"});
  EXPECT_THAT(alone.out, HasSubstr("5 pass, 7 fail"));
  for (const char* option : {"--threads", "--workers"}) {
    const CommandResult shared = run_trawl(folder, {"verdict", model, ".", option, "3"});
    EXPECT_EQ(shared.out, alone.out);
    EXPECT_EQ(shared.err, alone.err);
  }
}

TEST(Verdict, JoinsTheJobItIsStartedIn) {
  const ScratchFolder folder;
  const MpiScratch scratch;
  CommandLine command = mpirun_command({.workers = 2}, "", scratch);
  command.arguments.erase(command.arguments.end() - 4, command.arguments.end());
  command.arguments.insert(command.arguments.end(),
                           {TRAWL_BINARY, "verdict", examples + "dispatch.xlia", examples + "dispatch.log",
                            folder.write("good.log", "input order(1)")});
  ChildProcess job(command);
  EXPECT_THAT(output_of(job), ::testing::Contains("2 logs: 1 pass, 1 fail, 0 inconclusive").Times(1));
  EXPECT_EQ(job.status(), W_EXITCODE(1, 0));
}

TEST(Project, ShowsWhatTheSystemAsksOfAComponent) {
  const ScratchFolder folder;
  const CommandResult result =
      run_trawl(folder, {"project", examples + "dispatch.xlia", "Pricer", "--depth", "2"});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out, R"(Pricer: 2 behaviours of up to 2 events

   1. after d1: input ask(v1)
      after d2: output answer(5 * v1)
      where 1 <= d2 <= 3 && 1 <= v1 <= 9

   2. after d1: input ask(v1)
      after d2: output answer(4 * v1)
      where 4 <= d2 <= 8 && 10 <= v1 <= 20
)");
  const CommandResult whole =
      run_trawl(folder, {"project", examples + "dispatch.xlia", "Desk", "Pricer", "--json"});
  EXPECT_THAT(whole.out, HasSubstr("quote"));
  EXPECT_THAT(whole.out, ::testing::Not(HasSubstr("answer")));
}

TEST(Project, CountsAMulticastOnceAndListsWhereBehavioursEnd) {
  const ScratchFolder folder;
  const auto receiver = [](const char* name) {
    return fmt::format(
        "statemachine {} {{ @public: port input m(int); @private: buffer fifo< 1 > q; var int y = 0; "
        "@region:\n"
        "state< start > s {{ transition --> s {{ input m(y); }} }} }}\n",
        name);
  };
  const std::string model = folder.write(
      "cast.xlia",
      "@xlia< system , 1.0 >:\nsystem< and > S {\n@machine:\nstatemachine A { @public: port input a(int); "
      "port output m(int);\n"
      "@private: var int x = 0; @region:\nstate< start > s { transition --> t { input a(x); } }\n"
      "state t { transition --> u { guard x > 0; output m(x); } }\nstate u { } }\n" +
          receiver("B") + receiver("C") +
          "@com:\nconnect< multicast > { output A->m; input< buffer: B.q > B->m; input< buffer: C.q > C->m; "
          "}\n}\n");
  const CommandResult result = run_trawl(folder, {"project", model, "A"});
  EXPECT_EQ(result.out, R"(A: 2 behaviours of up to 4 events

   1. input a(v1)

   2. input a(v1)
      output m(v1)
      where v1 >= 1
)") << result.err;
}

TEST(Project, SilenceIsNotProvedWhereTheModelLeavesCodeOut) {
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
