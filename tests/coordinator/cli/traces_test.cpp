#include "tests/support/command_test.hpp"

namespace trawl::testing {
namespace {

constexpr const char* exchange = R"(mtype = { req, ack };
chan line = [1] of { mtype, byte };
mtype last;
active proctype Client() {
  line!req,7;
  printf("sent %e <%03d> & %c\n", req, 7, 65)
}
active proctype Server() {
  byte n;
  line?last,n;
  assert(n != 7)
}
)";

std::string machine(const std::string& variables, const std::string& states, const std::string& timed = "") {
  return "@xlia< system , 1.0 >:\n" + timed + " system< and > S {\n@machine:\nstatemachine M {\n" +
         "@public: port input give(int); port input press;\n@private:\n" + variables + "\n@region:\n" +
         states + "\n}\n@com: connect< env > { input M->give; input M->press; }\n}\n";
}

class Traces : public CommandTest {
 protected:
  /// The report on the last property. Each of its traces replays.
  Json check(const std::string& text, Words options = {}) {
    const std::string name = text.starts_with("@xlia") ? "m.xlia" : "m.pml";
    folder_.write(name, text);
    options.insert(options.begin(), {"check", name, "--json", "--threads", "1"});
    Json property = run(options).json()["properties"].back();
    for (const Json& violation : property["violations"]) replay(violation["trace"]);
    return property;
  }

  Json replayed(const Json& property) { return run({"replay", property["trace"], "--json"}).json(); }
};

TEST_F(Traces, EveryKindOfViolationReplays) {
  const std::pair<const char*, const char*> cases[] = {
      {"assertion", "init { byte a, b; a = 1; b = a + 1; assert(b == 1); a = 0 }"},
      {"assertion", "init { byte a, b; select(a: 1 .. 9); select(b: 1 .. 9); assert(a * b != 56) }"},
      {"deadlock", "byte x; active [2] proctype P() { x++; x == 3 }"},
      {"deadlock", "init { false }"},
      {"runtime", "byte a[2]; init { byte i; i = 1; i++; a[i] = 1 }"},
      {"runtime", "byte zero; active proctype P() { byte x = 1 / zero; skip }"},
      {"runtime", "init { byte i; i = 1; i = 2; d_step { do :: i = 3 - i od } }"},
      {"assertion",
       "byte x; init { atomic { do :: x < 90 -> x++ :: x < 90 -> x = x + 2 :: else -> break od }; assert(x "
       "== 90) }"},
      {"claim", "byte x; init { x = 1; x = 2 } ltl p { [] (x < 2) }"},
      {"cycle", "byte x; init { x = 1 } ltl p { <> (x == 2) }"},
      {"cycle", "bit x; init { accept: do :: x = 1 - x od }"},
  };
  for (const auto& [kind, text] : cases) {
    for (const char* reduce : {"none", "all"})
      EXPECT_EQ(check(text, {"--reduce", reduce})["kind"], kind) << text;
  }
}

TEST_F(Traces, AStepWithExponentiallyManyPathsLosesNothing) {
  const auto walk = [](const std::string& option) {
    return "byte x; init { atomic { do :: x < 90 -> x++ :: x < 90 -> x = x + 2 " + option +
           " :: else -> break od }; assert(x < 92) }";
  };
  EXPECT_EQ(check(walk(""), {"--reduce", "none"})["states"], 7);
  // These options are tried last, long after paths have begun to be merged.
  EXPECT_EQ(check(walk(":: x == 1 -> assert(false); x = 50"))["kind"], "assertion");
  EXPECT_EQ(check(walk(":: x == 1 -> x = 0"))["kind"], "runtime");
  folder_.write("m.pml", walk(":: x == 1 -> x = 50"));
  EXPECT_EQ(run({"explore", "m.pml", "--json"}).json()["coverage"]["missed"], Json::array());

  std::string choices;
  for (int i = 0; i < 60; ++i) choices += "if :: x++ :: x = x + 2 fi; ";
  EXPECT_EQ(check("byte x; init { atomic { " + choices + "}; assert(x >= 60) }")["verdict"], "holds");
}

TEST_F(Traces, AnEndlessLoopReplaysThoughItsCountersWereReducedAway) {
  EXPECT_EQ(check("int x, y; init { atomic { do :: x++ :: y-- od } }")["kind"], "runtime");
}

TEST_F(Traces, AnErrorUnderSeveralPropertiesIsShownOnce) {
  folder_.write("m.pml", "byte x; init { x = 1; assert(x == 2) } ltl p { [] (x < 2) }");
  const std::string out = run({"check", "m.pml", "--threads", "1"}).out;
  EXPECT_EQ(out.find("(start)"), out.rfind("(start)"));
  EXPECT_THAT(out, HasSubstr("counts under every property"));
}

TEST_F(Traces, AProcessThatWaitsForATimeoutIsTreatedFairly) {
  const auto verdict = [&](const std::string& rival) {
    return check("bit done, x; active proctype Rival() { do :: " + rival +
                     " od } active proctype Waiter() { timeout; done = 1; end: false } ltl p { <> done }",
                 {"--fair"})["verdict"];
  };
  EXPECT_EQ(verdict("atomic { timeout -> x = 1 - x }"), "holds");
  EXPECT_EQ(verdict("timeout -> x = 1 - x"), "violated");
}

TEST_F(Traces, ReadAsSourceWithValuesAndMessages) {
  folder_.write("m.pml", exchange);
  EXPECT_THAT(run({"check", "m.pml"}).out,
              ::testing::AllOf(HasSubstr("m.pml:5"), HasSubstr("line!req,7"), HasSubstr("last = req"),
                               HasSubstr("m.pml:11:3: assertion"), HasSubstr("trawl replay .trawl/1-m/")));
  folder_.write("m.pml", "byte x;\nactive proctype P() {\n  x = 1;\n  x == 2\n}");
  EXPECT_THAT(run({"check", "m.pml"}).out,
              ::testing::ContainsRegex("nothing can move:\n +P.* m.pml:4 +x == 2"));
}

TEST_F(Traces, AShallowBugBehindADeepProbeGetsAShortTrace) {
  const Json property = check(R"(int n; bit armed;
active proctype Counter() { end: do :: d_step { n < 200000; n++ } od }
active proctype Bug() { n > 2; armed = 1; assert(!armed) })");
  EXPECT_EQ(property["steps"], 6);
}

TEST_F(Traces, ATraceThatMustBeLongShowsOnlyItsEnds) {
  const std::string text =
      "int n; init { do :: d_step { n < 30000; n++ } :: n == 30000 -> assert(false) od }";
  EXPECT_EQ(check(text)["steps"], 30002);
  const std::string out = run({"check", "m.pml"}).out;
  EXPECT_THAT(out, HasSubstr("steps left out"));
  EXPECT_LT(std::ranges::count(out, '\n'), 100);

  folder_.write("m.pml",
                "int n; init { d_step { do :: n < 3000 -> n++ :: else -> break od }; assert(false) }");
  EXPECT_THAT(run({"check", "m.pml"}).out, HasSubstr("transitions left out"));
}

TEST_F(Traces, CyclesAreShortenedAndCloseDespiteUnreadValues) {
  const Json wandering = check(R"(byte a, b;
active proctype P() { do :: a = (a + 1) % 200 :: b = (b + 1) % 200 :: a = 0 od }
ltl p { <> (a + b > 500) })");
  EXPECT_LE(wandering["steps"], 3);

  for (const char* counting : {"int rounds; bit x; init { do :: x = 1 - x; rounds++ od } ltl p { <> [] x }",
                               "int rounds; short x; init { do :: x = (x + 1) % 900; rounds = 3 * rounds + 1 "
                               "od } ltl p { <> [] x }"}) {
    const Json property = check(counting, {"--property", "ltl:p", "--max-nodes", "10000"});
    ASSERT_EQ(property["kind"], "cycle") << counting;
    EXPECT_EQ(replayed(property)["drifting"].size(), 1) << counting;
  }
}

TEST_F(Traces, KeepGoingGivesOneTraceForEachViolation) {
  const Json property = check(R"(byte x;
init {
  if
  :: assert(x == 1)
  :: assert(x == 2)
  :: x = 1; x == 3
  :: x = 2; x == 4
  fi
})",
                              {"--keep-going"});
  std::multiset<std::string> kinds;
  for (const Json& violation : property["violations"]) kinds.insert(violation["kind"].get<std::string>());
  EXPECT_THAT(kinds, ::testing::ElementsAre("assertion", "assertion", "deadlock", "deadlock"));
}

TEST_F(Traces, ReplayFollowsTheModelAsItIsNow) {
  const std::string text = std::string("/* caf\xE9 */\n") + exchange;
  const std::string trace = check(text)["trace"];
  EXPECT_EQ(run({"replay", trace}).err, "");

  folder_.write("m.pml", "\n\n" + text);
  CommandResult result = run({"replay", trace});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("m.pml has changed"));
  EXPECT_THAT(result.out, HasSubstr("m.pml:14:3"));

  folder_.write("m.pml", replaced(text, "req,7;", "req,8;"));
  result = run({"replay", trace});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, HasSubstr("not reproduced: step 1 cannot be taken"));
  EXPECT_EQ(run({"replay", trace, "--recorded"}).status, 0);

  std::filesystem::remove(folder_.path() / "m.pml");
  result = run({"replay", trace});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("m.pml is gone"));
}

TEST_F(Traces, DamagedTracesAreRefusedOrDoNotReproduce) {
  const std::string path = check("bit x; init { accept: do :: x = 1 - x od }")["trace"];
  const Json trace = Json::parse(read_file(folder_.path() / path));
  const std::tuple<const char*, Json, int> cases[] = {{"/version", 2, 2},
                                                      {"/steps/1/0", 99, 2},
                                                      {"/steps/1", "text", 2},
                                                      {"/cycle_start", 99, 2},
                                                      {"/transitions/0/line", 1e23, 2},
                                                      {"/property", "ltl:other", 2},
                                                      {"/sources", nullptr, 2},
                                                      {"/target/kind", "deadlock", 1},
                                                      {"/transitions/0/line", 9, 1}};
  for (const auto& [pointer, value, status] : cases) {
    Json damaged = trace;
    damaged[Json::json_pointer(pointer)] = value;
    EXPECT_EQ(run({"replay", folder_.write("damaged.json", damaged.dump())}).status, status) << pointer;
  }
}

TEST_F(Traces, ChartsPairMessagesMarkCyclesAndEscapeText) {
  folder_.write("m.pml", replaced(exchange, "assert(n != 7)", "skip"));
  const auto chart = [&](const char* format) { return run({"simulate", "m.pml", "--format", format}).out; };
  EXPECT_THAT(chart("text"), HasSubstr("prints \"sent req <007> & A\""));
  EXPECT_THAT(chart("msc"), ::testing::ContainsRegex("\\+-+> +line\\(req,7\\)"));
  EXPECT_THAT(chart("svg"), HasSubstr("sent req &#60;007&#62; &#38;"));
  EXPECT_THAT(chart("plantuml"), ::testing::ContainsRegex("p0 ->>? p1 : line\\(req,7\\)"));
  EXPECT_THAT(chart("plantuml"), Not(HasSubstr("<007>")));

  const std::string lasso = check("bit x; init { accept: do :: x = 1 - x od }")["trace"];
  for (const char* format : {"text", "msc", "svg", "plantuml"}) {
    EXPECT_THAT(run({"replay", lasso, "--format", format}).out, HasSubstr("for ever")) << format;
  }
}

TEST_F(Traces, SymbolicWitnessesCarryInputsAndDelays) {
  const Json sum = check(machine("var int x = 0; var int y = 0;", R"(
    state< start > a { transition one --> b { input give(x); } }
    state b { transition two --> c { input give(y); guard(x + y == 10 && x - y == 4); } }
    state c { transition stay --> c; })"),
                         {"--invariant", "!active(M.c)"});
  EXPECT_EQ(replayed(sum)["values"], Json({{"M.x", "7"}, {"M.y", "3"}}));

  const Json delay = check(machine("var clock urational t;", R"(
    state< start > a { transition late --> b { tguard(2 * t == 5); } }
    state b { transition stay --> b; })",
                                   "timed"),
                           {"--invariant", "!active(M.b)"});
  EXPECT_EQ(replayed(delay)["values"]["(time)"], "5/2");
}

TEST_F(Traces, ASymbolicCycleIsAViolationOnlyIfItRepeatsForEver) {
  const std::pair<const char*, const char*> cases[] = {
      {"guard(x > 0);", "violated"},
      {"guard(x > 0); x = x + 1;", "violated"},
      {"guard(x > 0); y = y + 1;", "violated"},
      {"input give(y); guard(y > x); x = y;", "violated"},
      {"guard(x != 0); x = 0 - x;", "violated"},
      {"guard(x > 0); x = x - 1;", "unknown"},
      {"input give(y); guard(y < x && y > 0); x = y;", "unknown"},
  };
  for (const auto& [body, verdict] : cases) {
    const std::string text = machine("var int x = 0; var int y = 0;", std::string(R"(
      state< start > a { transition read --> b { input give(x); } }
      state b { transition round --> b { )") + body + R"( } transition out --> c { guard(x == x); } }
      state c { transition stay --> c; })");
    const Words options{"--ltl", "<> active(M.c)", "--property", "ltl:option1", "--max-nodes", "200"};
    EXPECT_EQ(check(text, options)["verdict"], verdict) << body;
  }
}

TEST_F(Traces, RandomSimulationFollowsItsSeed) {
  folder_.write("m.pml", "byte x; init { do :: x++ :: x = x * 3 od }");
  const auto simulated = [&](const char* seed) {
    return run({"simulate", "m.pml", "--steps", "40", "--seed", seed}).out;
  };
  EXPECT_EQ(simulated("1"), simulated("1"));
  EXPECT_NE(simulated("1"), simulated("2"));
  const Json json = run({"simulate", "m.pml", "--steps", "40", "--json", "--save", "saved.json"}).json();
  EXPECT_EQ(json["configurations"].size(), 41);
  EXPECT_EQ(run({"replay", "saved.json", "--json"}).json()["steps"], json["steps"]);
}

TEST_F(Traces, InteractiveSimulationUndoesIntoATrace) {
  const std::string trace = check("byte x; init { x = 1; if :: x = 2 :: x = 3 fi; assert(x == 3) }")["trace"];
  EXPECT_EQ(run({"simulate", "m.pml", "--trace", trace}).status, 1);
  const CommandResult result =
      run({"simulate", "m.pml", "--trace", trace, "--interactive", "--json"}, "u\nu\n9\n2\ns\n\nq\n");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("'9' is not a whole number from 1 to 2"));
  EXPECT_EQ(result.json()["values"]["x"], "3");
  EXPECT_EQ(result.json()["steps"].size(), 4);
}

TEST_F(Traces, EventsAndWaitsDriveASimulation) {
  folder_.write("m.xlia", machine("var clock urational t; var int x = 0;", R"(
    state< start > idle { transition arm --> armed { input press; t := 0; } }
    state armed {
      transition choose --> deciding { input give(x); tguard(t < 100); }
      transition expire --> idle { tguard(t == 100); }
    }
    state deciding { transition big --> done { guard(x > 5); } transition small --> armed { guard(x <= 5); } }
    state done { transition again --> idle { input press; } })",
                                  "timed"));
  const auto simulated = [&](const char* events) {
    return run({"simulate", "m.xlia", "--events", events, "--json"});
  };
  const auto configurations = [&](const char* events) {
    return simulated(events).json()["configurations"].dump();
  };
  EXPECT_EQ(configurations(""), R"([["idle"]])");
  EXPECT_EQ(configurations("press,give(1),+99ms,give(9)"), R"([["idle"],["armed"],["armed"],["done"]])");
  EXPECT_EQ(configurations("press,+0.15s,press"), R"([["idle"],["armed"],["armed"]])");
  EXPECT_EQ(simulated("press,+150,press").json()["values"]["(time)"], "150");
  const CommandResult late = simulated("press,+100,give(9)");
  EXPECT_EQ(late.status, 1);
  EXPECT_THAT(late.out, HasSubstr("event 3, 'give', cannot be taken"));
}

}  // namespace
}  // namespace trawl::testing
