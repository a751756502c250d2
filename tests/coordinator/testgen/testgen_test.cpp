#include <fmt/core.h>

#include "tests/support/child_output.hpp"
#include "tests/support/command_test.hpp"

namespace trawl::testing {
namespace {

const std::string cash_machine = examples + "cash_machine.xlia";
const std::string all_goals = "states,transitions,pairs,boundaries";

std::string machine(const std::string& states,
                    const std::string& ports = "port input ask(int); port output tell(int);") {
  return "@xlia< system , 1.0 >:\ntimed system< and > S { @machine: statemachine M {\n@public: " + ports +
         "\n@private: var int x = 0; var int n = 0; var clock urational c;\n@region:\n" + states + " } }";
}

class Testgen : public CommandTest {
 protected:
  Json generate(const std::string& model, Words more = {}, int status = 0) {
    more.insert(more.begin(), {"testgen", model, "--out", "tests"});
    return json(more, status);
  }

  std::string all_tests(const Json& report) {
    std::string text;
    for (const Json& path : report["tests"]) text += text_of(path);
    return text;
  }

  void expect_passing(const std::string& model, const Json& report, const Words& options = {}) {
    Words words{"verdict", model};
    for (const Json& path : report["tests"]) words.push_back(path);
    words.insert(words.end(), options.begin(), options.end());
    const CommandResult result = run(words);
    EXPECT_EQ(result.status, 0) << result.out << result.err << all_tests(report);
  }

  /// Runs a command of the shell in the folder of the tests.
  std::string shell(const std::string& command) {
    ChildProcess child({{"sh", "-c", "cd \"$0\"/tests && " + command, folder_.path()}});
    std::string output;
    for (const std::string& line : output_of(child)) output += line + '\n';
    return output;
  }
};

TEST_F(Testgen, SuitesMeetAllGoalsThatCanBeMetAndPassTheirOwnModel) {
  for (const char* name : {"cash_machine", "stair_light", "warehouse"}) {
    const std::string model = examples + name + ".xlia";
    for (const std::string& goals : {std::string("transitions"), all_goals}) {
      const Json report = generate(
          model, {"--goal", goals, "--effort", "1", "--format", goals == all_goals ? "jsonl" : "log"});
      EXPECT_EQ(report["coverage"]["fired"], report["coverage"]["total"]) << name;
      EXPECT_LE(report["tests"].size(), 4U) << name;
      expect_passing(model, report);
    }
  }
}

// Only an order for all of the stock, and one for more, after a refill, show how much was refilled.
TEST_F(Testgen, TheDefaultSuiteShowsTheEffectsOfHiddenSteps) {
  const std::string model = examples + "warehouse.xlia";
  const std::size_t least = all_tests(generate(model, {"--minimal"})).size();
  const Json report = generate(model);
  EXPECT_EQ(report["goals"]["total"], report["coverage"]["total"]);
  EXPECT_GT(all_tests(report).size(), least);
  const std::pair<std::string, std::string> faults[] = {{"2; stock = 10", "2; stock = 9"},
                                                        {"2; stock = 10", "2; stock = 11"},
                                                        {"quantity <= stock", "quantity < stock"},
                                                        {"stock -= quantity", "stock += quantity"}};
  for (const auto& [right, wrong] : faults) {
    std::string text = read_file(model);
    const std::string mutant =
        folder_.write("mutant.xlia", text.replace(text.find(right), right.size(), wrong));
    EXPECT_EQ(run({"verdict", mutant, "tests"}).status, 1) << wrong;
  }
}

TEST_F(Testgen, BoundariesOfManyMachinesInOneStepDoNotMultiply) {
  for (const std::string schedule : {"|and|", "|;|"}) {
    std::string machines;
    std::string runs;
    for (int i = 0; i < 16; ++i) {
      machines += fmt::format(R"(statemachine M{} {{ @public: port output tell(int); @private: var int n = 0;
        @region: state< start > s {{ transition step --> s {{ guard n >= 0 && n <= 1; n++; {} }} }} }})",
                              i, i == 0 ? "output tell(n);" : "");
      runs += fmt::format("run M{}; ", i);
    }
    const std::string model = folder_.write(
        "many.xlia",
        fmt::format("@xlia< system , 1.0 >: system S {{ @machine: {} @moe: @schedule{{ {} {} }} }}", machines,
                    schedule, runs));
    const Json report = generate(model, {"--goal", "boundaries"});
    EXPECT_EQ(report["goals"]["covered"], 32) << schedule;
    expect_passing(model, report);
  }
}

TEST_F(Testgen, WritesOverItsOwnFilesOnly) {
  generate(cash_machine, {"--through", "pay"});
  EXPECT_EQ(run({"testgen", "tests/tester.xlia", "--through", "PASS", "--out", "tests"}).status, 2);
  generate(cash_machine);
  EXPECT_FALSE(std::filesystem::exists(folder_.path() / "tests/tester.xlia"));
  folder_.write("tests/test_001.log", "input card\n");
  EXPECT_THAT(run({"testgen", cash_machine, "--out", "tests"}).err, HasSubstr("its own files only"));
  EXPECT_EQ(text_of("tests/test_001.log"), "input card\n");
}

TEST_F(Testgen, NamesOfValuesWithBracketsReadBack) {
  const std::string model = examples + "lsc/station.lsc";
  const Json report = generate(model, {"--effort", "1", "--format", "log,ttcn3"});
  EXPECT_THAT(all_tests(report), HasSubstr("(\"[1]\""));
  expect_passing(model, report);
}

TEST_F(Testgen, TellsUnreachableGoalsFromOpenOnes) {
  const std::string bounded = folder_.write("bounded.xlia", machine(R"(state< start > s {
    transition step --> s { guard n < 3; n++; output tell(n); }
    transition never --> s { guard n == 4; } })"));
  const Json proved = generate(bounded);
  EXPECT_EQ(proved["goals"]["unreachable"][0]["goal"], "M.never");
  EXPECT_EQ(proved["goals"]["open"].size(), 0U);

  const std::string endless = folder_.write("endless.xlia", machine(R"(state< start > s {
    transition step --> s { n++; output tell(n); }
    transition far --> s { guard n == 1000000000; } })"));
  const Json open = generate(endless, {"--effort", "1"});
  EXPECT_EQ(open["goals"]["open"][0]["goal"], "M.far");
  EXPECT_EQ(open["goals"]["unreachable"].size(), 0U);
}

TEST_F(Testgen, NoTestEndsInARunTimeError) {
  const std::string model = folder_.write("faulty.xlia", machine(R"(state< start > s {
    transition count --> s { guard n < 2; n++; }
    transition share --> s { output tell(6 / n); } })"));
  const Json report = generate(model);
  EXPECT_EQ(report["coverage"]["fired"], 2);
  expect_passing(model, report);
}

TEST_F(Testgen, BoundariesAreMetFromBothSides) {
  const std::string model = folder_.write("edge.xlia", machine(R"(
    state< start > s { transition take --> judge { input ask(x); } }
    state< choice > judge {
      transition low --> s { guard x <= 500; output tell(0); }
      transition< else > high --> s { output tell(1); } })"));
  const std::string tests = all_tests(generate(model, {"--goal", "boundaries"}));
  EXPECT_THAT(tests, HasSubstr("input ask(500)\ndelta = 0\noutput tell(0)"));
  EXPECT_THAT(tests, HasSubstr("input ask(501)\ndelta = 0\noutput tell(1)"));
}

TEST_F(Testgen, PairsThatDataRulesOutAreUnreachable) {
  const std::string model = folder_.write("pairs.xlia", machine(R"(
    state< start > s { transition one --> t { x = 1; } transition two --> t { x = 2; } }
    state t { transition odd --> s { guard x == 1; output tell(x); } transition any --> s { output tell(0); } })"));
  const Json goals = generate(model, {"--goal", "pairs"})["goals"];
  EXPECT_EQ(goals["total"], 8);
  EXPECT_EQ(goals["covered"], 7);
  EXPECT_THAT(goals["unreachable"][0]["goal"].get<std::string>(),
              ::testing::MatchesRegex("M.two .*then M.odd"));
}

// The first round cannot reach the last transition, so the suite comes from walks on several lanes.
TEST_F(Testgen, TheSuiteDependsOnTheSeedAlone) {
  const std::string model =
      folder_.write("deep.pml", R"(chan keys = [0] of { bit }; chan lamp = [0] of { byte };
    byte a, b, c, level;
    active proctype P() {
      do
      :: d_step { a++ } :: d_step { b = b + a } :: d_step { c = c + b }
      :: d_step { level < 200 -> level++ }
      :: level == 200 -> lamp!level
      od
    })");
  const auto suite = [&](const Words& resources) {
    Words words{"--port", "lamp", "--seed", "5"};
    words.insert(words.end(), resources.begin(), resources.end());
    const Json report = generate(model, words);
    EXPECT_EQ(report["coverage"]["fired"], report["coverage"]["total"]);
    return all_tests(report) + text_of("tests/test_001.log");
  };
  const std::string alone = suite({"--threads", "1"});
  EXPECT_THAT(alone, HasSubstr("output lamp(200)"));
  EXPECT_EQ(suite({"--threads", "3"}), alone);
  EXPECT_EQ(suite({"--workers", "2", "--threads", "1"}), alone);

  const std::string first = all_tests(generate(cash_machine, {"--seed", "1"}));
  EXPECT_EQ(all_tests(generate(cash_machine, {"--seed", "1", "--threads", "3"})), first);
  EXPECT_NE(all_tests(generate(cash_machine, {"--seed", "2"})).substr(80), first.substr(80));
}

TEST_F(Testgen, CoversWhatChanged) {
  const std::string states = R"(state< start > s {
    transition quiet --> s { output tell(0); }
    transition reply --> s { input ask(x); guard x > @; } })";
  const auto version = [&](const std::string& name, const char* bound) {
    return folder_.write(name, machine(std::string(states).replace(states.find('@'), 1, bound)));
  };
  const std::string newer = version("new.xlia", "700");
  EXPECT_THAT(all_tests(generate(newer, {"--changed-since", version("old.xlia", "7")})),
              HasSubstr("covers change M.reply"));
  EXPECT_EQ(generate(newer, {"--changed-since", newer})["tests"].size(), 0U);
  EXPECT_FALSE(std::filesystem::exists(folder_.path() / "tests/test_001.log"));
}

TEST_F(Testgen, TestsAComponentAlone) {
  const std::string model = examples + "warehouse.xlia";
  const Json report = generate(model, {"--component", "Store"});
  EXPECT_EQ(report["coverage"], Json({{"fired", 2}, {"total", 2}}));
  EXPECT_THAT(all_tests(report), HasSubstr("input pick("));
  EXPECT_THAT(all_tests(report), Not(HasSubstr("order")));
  expect_passing(model, report, {"--component", "Store"});
}

TEST_F(Testgen, WritesJsonAndDiagrams) {
  const Json report = generate(cash_machine, {"--through", "pay", "--format", "json,plantuml"});
  const Json test = Json::parse(text_of(report["tests"][0]));
  EXPECT_EQ(test["events"][1]["values"], Json::array({4711}));
  EXPECT_EQ(test["transitions"].back(), "Teller.pay");
  EXPECT_THAT(text_of("tests/test_001.puml"), HasSubstr("p0 -> p1 : code(4711)"));
}

// The tester is itself a model, so its verdicts are the states that a log leads it to.
TEST_F(Testgen, TheTesterAutomatonGivesEachVerdictWhereItShould) {
  const std::string model = folder_.write("echo.xlia", machine(R"(
    state< start > s { transition take --> t { input ask(x); guard 1 <= x <= 9; c := 0; } }
    state t {
      transition hide --> u { tguard c <= 2; }
      transition shrug --> s { tguard c <= 1; output tell(0); } }
    state u { transition echo --> s { guard x > 5; tguard 3 <= c <= x; output tell(x + 1); } })"));
  generate(model, {"--through", "echo"});
  const std::pair<std::string, bool> cases[] = {
      {"Tester@PASS && i1_1 == 7 && i2_1 == 8 && d2 == 7", true},
      {"Tester@step2 && i1_1 <= 5", false},
      {"Tester@PASS && (i2_1 != i1_1 + 1 || d2 > i1_1 || d2 < 3)", false},
      {"Tester@INC_out && i2_1 == 0 && d2 == 1", true},
      {"Tester@FAIL_out && i1_1 == 7 && i2_1 == 8 && d2 == 8", true},
      {"Tester@FAIL_out && fired(Tester.step2.from_tell_FAIL_out) && i2_1 == 0 && d2 <= 1", false},
      {"Tester@FAIL_dur && d2 > i1_1", true},
      {"Tester@FAIL_dur && d2 <= i1_1", false},
      {"Tester@INC_dur && i1_1 == 7 && d2 == 6", true}};
  for (const auto& [condition, reachable] : cases) {
    const Json report = json({"explore", "tests/tester.xlia", "--observe", condition});
    EXPECT_EQ(report["observed"][0]["states"] != 0, reachable) << condition << text_of("tests/tester.xlia");
  }
}

TEST_F(Testgen, RefusesBadRequests) {
  folder_.write("file", "");
  const std::pair<Words, const char*> cases[] = {
      {{"--out", "file/tests"}, "no folder"},
      {{"--out", "tests", "--goal", "paths"}, "choose from"},
      {{"--out", "tests", "--through", "nothing"}, "nothing"},
      {{"--out", "tests", "--through", "pay", "--uncontrollable", "cash"}, "no input named 'cash'"}};
  for (auto [words, message] : cases) {
    words.insert(words.begin(), {"testgen", cash_machine});
    const CommandResult result = run(words);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

TEST_F(Testgen, OddNamesGiveValidTtcn) {
  const std::string model = folder_.write("odd.xlia", R"(@xlia< system , 1.0 >:
    timed system< and > module { @property: type E enum { pass, a#b, a$b }
    @machine: statemachine M {
    @public: port input testcase(E, string, bool, rational); port output a#b(string, rational); port output a$b(int);
    @private: var E e; var string t; var bool b; var rational r; var int k;
    @region: state< start > s {
      transition alt --> s { input testcase(e, t, b, r); guard b && 3 * r == 1; output a#b(t + "\"*/é\\", -r); }
      transition stop#it --> s { newfresh(k); guard k % 3 == 1; output a$b(k * k); } } } })");
  generate(model, {"--format", "ttcn3"});
  EXPECT_THAT(shell("ttcn3_compiler -s *.ttcn && echo valid"), HasSubstr("valid")) << shell("cat *.ttcn");
}

TEST_F(Testgen, TtcnPassesAProgramAndFailsItsFaultyTwins) {
  generate(cash_machine,
           {"--through", "retry", "--through", "decline", "--through", "print", "--format", "ttcn3"});
  const std::string built = shell("sh build.sh 2>&1 && echo built");
  ASSERT_THAT(built, HasSubstr("built"));
  const auto verdicts = [&](const std::string& fault) {
    folder_.write(
        "tests/run.cfg",
        fmt::format("[MODULE_PARAMETERS]\nSECONDS_PER_UNIT := 0.2\nTOLERANCE := 0.5\n[TESTPORT_PARAMETERS]\n"
                    "*.sut.command := \"python3 '{}cash_machine.py' 0.2 {}\"\n*.sut.ready := \"ready\"\n"
                    "[EXECUTE]\nTests_cash_machine.control\n",
                    examples, fault));
    return shell("./suite run.cfg");
  };
  EXPECT_THAT(verdicts(""), HasSubstr("Overall verdict: pass"));
  EXPECT_THAT(verdicts("forgetful"), HasSubstr("Overall verdict: fail"));
  EXPECT_THAT(verdicts("mute"), HasSubstr("silence, which the model forbids"));
}

}  // namespace
}  // namespace trawl::testing
