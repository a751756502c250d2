#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "common/errors.hpp"
#include "coordinator/cli/options.hpp"
#include "tests/support/trawl_command.hpp"

namespace trawl::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Json = nlohmann::json;
using Words = std::vector<std::string>;

// (LIMIT + 1)^3 states.
constexpr const char* counters = R"(
#ifndef LIMIT
#define LIMIT 2
#endif
short a, b, c;
active proctype P() {
end:
  do
  :: d_step { a < LIMIT; a++ }
  :: d_step { b < LIMIT; b++ }
  :: d_step { c < LIMIT; c++ }
  od
}
)";

constexpr const char* branches = R"(byte x;
active [2] proctype P() {
  if
  :: _pid == 0 -> x = 1
  :: _pid == 1 -> x = 2
  :: x == 7 ->
     x = 8
  fi
}
)";

class Commands : public ::testing::Test {
 protected:
  Commands() {
    folder_.write("counters.pml", counters);
    folder_.write("branches.pml", branches);
  }

  CommandResult run(const Words& words) { return run_trawl(folder_, words); }

  Json report(Words words, int status) {
    words.insert(words.end(), {"--json", "--threads", "1"});
    const CommandResult result = run(words);
    EXPECT_EQ(result.status, status) << result.out << result.err;
    return result.json();
  }

  std::size_t databases_in(const std::string& run) {
    const std::filesystem::directory_iterator entries(folder_.path() / ".trawl" / run / "search-0");
    return std::count_if(begin(entries), end(entries),
                         [](const auto& entry) { return entry.is_directory(); });
  }

  ScratchFolder folder_;
};

TEST(Quantities, AreReadWithTheirUnits) {
  EXPECT_EQ(parse_size("512M"), 512U << 20);
  EXPECT_EQ(parse_size("1.5gib"), 3U << 29);
  EXPECT_EQ(parse_duration("90"), 90);
  EXPECT_EQ(parse_duration("1h30m"), 5400);
  EXPECT_EQ(parse_duration("250ms"), 0.25);
  for (const char* bad : {"", "M", "-1G", "512", "1X", "1G1", "1e9", "inf", "99999999999T"}) {
    EXPECT_THROW(parse_size(bad), InputError) << bad;
  }
  for (const char* bad : {"", "s", "0", "-5s", "5x", "5 s", "1.2.3", "nan"}) {
    EXPECT_THROW(parse_duration(bad), InputError) << bad;
  }
}

TEST_F(Commands, RefuseBadUsageWithItsCauseAndLeaveNoRun) {
  const std::pair<Words, const char*> cases[] = {
      {{}, "Commands:"},
      {{"prove"}, "'prove' is not a command"},
      {{"chek", "counters.pml"}, "did you mean check?"},
      {{"counters.pml"}, "write: trawl check counters.pml"},
      {{"--threads", "1", "check", "counters.pml"}, "write the command first"},
      {{"check"}, "MODEL is required"},
      {{"check", "--thread=2"}, "check has no option --thread; did you mean --threads?"},
      {{"check", "counters.pml", "--through", "a"}, "it belongs to explore, testgen"},
      {{"check", "counters.pml", "-D", "--threads", "1"}, "-D: it lacks its value"},
      {{"check", "counters.pml", "-m10000"}, "the flags of Spin"},
      {{"check", "counters.pml", "--backlog", "2"}, "are for statecharts, and this is promela"},
      {{"check", folder_.write("flow.sew", "")}, "give it to trawl run"},
      {{"check", folder_.write("nightly.toml", "[budget]")}, "give such a file to trawl campaign"},
      {{"run", "counters.pml"}, "run takes a workflow"},
      {{"verdict", folder_.write("run.log", ""), "counters.pml"}, "trawl verdict MODEL LOG"},
      {{"explore", "counters.pml", "--reach", "a", "--reach", "b"}, "stops at one condition"},
      {{"replay"}, "trawl: error: there are no runs"},
      {{"check", "absent.pml"}, "absent.pml: error: no such file"},
      {{"check", "counters.pml", "--fast"}, "--fast"},
      {{"check", "counters.pml", "--memory", "lots"}, "--memory: 'lots' is not a size"},
      {{"check", "counters.pml", "--time", "soon"}, "--time: 'soon' is not a duration"},
      {{"check", "counters.pml", "--depth=-1"}, "--depth: '-1' is not a whole number"},
      {{"check", "counters.pml", "--threads", "0"}, "from 1 to"},
      {{"check", "counters.pml", "--order", "best"}, "none of bfs|dfs"},
      {{"check", "counters.pml", "--property", "ltl:p"}, "there are safety, assertions"},
      {{"check", "counters.pml", "--invariant", "nothing > 0"}, "nothing"},
      {{"check", "counters.pml", "--lcov", "no/folder"}, "cannot write"},
      {{"explore", "counters.pml", "--ltl", "[] (a < 9)"}, "unless --property names one"},
      {{"resume"}, "no runs"},
      {{"replay", "counters.pml"}, "not a trace"},
      {{"simulate", "counters.pml", "--events", "+soon"}, "is not a wait"},
      {{"simulate", "counters.pml", "--events", "tick"}, "no input 'tick'"},
  };
  for (const auto& [words, cause] : cases) {
    const CommandResult result = run(words);
    EXPECT_EQ(result.status, 2) << cause;
    EXPECT_THAT(result.err, HasSubstr(cause));
    EXPECT_EQ(result.out, "");
  }
  EXPECT_FALSE(std::filesystem::exists(folder_.path() / ".trawl"));
}

TEST_F(Commands, HelpIsAlsoAWord) {
  EXPECT_THAT(run({"help"}).out, HasSubstr("Commands:"));
  EXPECT_THAT(run({"help", "replay"}).out, HasSubstr("--recorded"));
}

TEST_F(Commands, ReplayTakesARunOrTheLatest) {
  report({"check", "counters.pml", "--invariant", "b < 1"}, 1);
  EXPECT_THAT(run({"replay"}).out, HasSubstr("reproduced: invariant:1"));
  report({"check", "counters.pml"}, 0);
  EXPECT_THAT(run({"replay"}).err, HasSubstr("run 2-counters has no trace"));
  for (const char* name : {"1", "1-counters", ".trawl/1-counters"})
    EXPECT_EQ(run({"replay", name}).status, 0);
}

TEST_F(Commands, AnEndlessSafetySearchDoesNotHoldBackTheInvariantThatWasAskedFor) {
  const Json json =
      report({"check", "counters.pml", "-DLIMIT=30000", "--invariant", "a >= 0", "--time", "1ms"}, 3);
  EXPECT_EQ(json["properties"][0]["name"], "safety");
  EXPECT_EQ(json["properties"][0]["reason"], "not begun");
  EXPECT_EQ(json["properties"][1]["reason"], "out of time");
}

TEST_F(Commands, ExploreCountsStatesAndDepths) {
  Json json = report({"explore", "counters.pml", "--reduce", "none"}, 0);
  EXPECT_EQ(json["states"], 27);
  EXPECT_EQ(json["transitions"], 54 + 1);
  EXPECT_EQ(json["complete"], true);
  EXPECT_EQ(json["workers"][0]["expanded"], 27);

  json = report({"explore", "counters.pml", "--depth", "2"}, 0);
  EXPECT_EQ(json["per_depth"], Json({1, 3, 6}));
  EXPECT_EQ(json["complete"], false);
  json =
      report({"explore", "counters.pml", "-DLIMIT=1", "--depth", "5", "--merge", "none", "--no-native"}, 0);
  EXPECT_EQ(json["per_depth"], Json({1, 3, 6, 6, 0, 0}));
  EXPECT_EQ(json["complete"], true);
}

TEST_F(Commands, ASearchThatWasCutNeverHolds) {
  EXPECT_EQ(report({"check", "counters.pml", "-DLIMIT=30"}, 0)["verdict"], "holds");
  for (const Words& cut : {Words{"--depth", "3"}, Words{"--max-steps", "5"}, Words{"--max-nodes", "5"},
                           Words{"--max-width", "1"}, Words{"--avoid", "a == 1"}, Words{"--reach", "a == 1"},
                           Words{"--until-covered"}}) {
    Words words{"check", "counters.pml", "-DLIMIT=30"};
    words.insert(words.end(), cut.begin(), cut.end());
    const Json property = report(words, 3)["properties"][0];
    EXPECT_EQ(property["verdict"], "unknown") << cut[0];
    EXPECT_TRUE(property["reason"].is_string()) << cut[0];
  }
}

TEST_F(Commands, CheckReportsEachPropertyAndIdlePremises) {
  folder_.write("m.pml",
                std::string(counters) + "ltl small { [] (a < 2) }\nltl idle { [] (a == 5 -> <> (b == 9)) }");
  const Json json = report({"check", "m.pml", "--invariant", "b < 3", "--ltl", "[] (a == 1 -> b < 3)"}, 1);
  std::map<std::string, Json> by_name;
  for (const Json& property : json["properties"]) by_name[property["name"]] = property;
  ASSERT_EQ(by_name.size(), 5);
  for (const auto& [name, property] : by_name) {
    EXPECT_EQ(property["verdict"], name == "ltl:small" ? "violated" : "holds") << name;
    EXPECT_EQ(property["vacuous"].size(), name == "ltl:idle" ? 1 : 0) << name;
  }
  EXPECT_THAT(run({"check", "m.pml", "--property", "ltl:idle"}).out, HasSubstr("is never true"));
  EXPECT_EQ(
      report({"check", "m.pml", "--property", "safety", "--invariant", "b < 2"}, 1)["properties"].size(), 2);
}

TEST_F(Commands, ObservedStatesAreCountedAndHaveTraces) {
  const Json seen =
      report({"explore", "counters.pml", "--observe", "a == 2", "--observe", "a == 3"}, 0)["observed"];
  EXPECT_EQ(seen[0]["states"], 9);
  EXPECT_EQ(run({"replay", seen[0]["trace"], "--json"}).json()["values"], Json({{"a", "2"}}));
  EXPECT_EQ(seen[1]["states"], 0);
  EXPECT_TRUE(seen[1]["trace"].is_null());
  EXPECT_THAT(run({"explore", "counters.pml", "--reach", "b == 2", "--prefer", "b > 0"}).out,
              HasSubstr("b = 2"));
  report({"explore", "counters.pml", "--reach", "a == 3"}, 0);
  report({"explore", "counters.pml", "--reach", "a == 2", "--depth", "1"}, 3);
}

TEST_F(Commands, CoverageNamesOnlyWhatIsUnreachable) {
  for (const char* reduce : {"none", "all"}) {
    const Json coverage =
        report({"explore", "branches.pml", "--reduce", reduce, "--lcov", "out"}, 0)["coverage"];
    EXPECT_EQ(coverage["exact"], true);
    ASSERT_EQ(coverage["missed"].size(), 2);
    EXPECT_EQ(coverage["missed"][1]["line"], 7);
    EXPECT_EQ(coverage["total"].get<int>() - coverage["fired"].get<int>(), 2);
    EXPECT_THAT(read_file(folder_.path() / "out"), HasSubstr("DA:4,2\nDA:5,2\nDA:6,0\nDA:7,0\n"));
  }
  EXPECT_THAT(run({"explore", "branches.pml"}).out, HasSubstr("never reached:\n    branches.pml:6"));
  EXPECT_GT(
      report({"explore", "branches.pml", "--coverage-scope", "instance"}, 0)["coverage"]["missed"].size(), 4);
  for (const Words& partial :
       {Words{"explore", "branches.pml", "--depth", "1", "--coverage"},
        Words{"check", "branches.pml", "--ltl", "x == 0", "--property", "ltl:option1", "--coverage"}}) {
    EXPECT_THAT(run(partial).out, Not(HasSubstr("never reached")));
    EXPECT_EQ(report(partial, 0)["coverage"]["exact"], false);
  }
}

TEST_F(Commands, StateCoverageCountsAStateThatNoTransitionTouches) {
  folder_.write("m.xlia", R"(@xlia< system , 1.0 >:
system< and > S {
@machine:
  statemachine M {
  @region:
    state< start > first { transition never --> second { guard(false); } }
    state second;
  }
})");
  const Json states = report({"explore", "m.xlia", "--coverage"}, 0)["coverage"]["states"];
  EXPECT_EQ(states["reached"], 1);
  EXPECT_EQ(states["missed"][0]["label"], "second");
}

TEST_F(Commands, AStoppedRunResumesFromItsRecordedModel) {
  const Json stopped =
      report({"check", "counters.pml", "-DLIMIT=99", "--invariant", "a < 100", "--time", "1ms"}, 3);
  EXPECT_EQ(stopped["resumable"], true);
  EXPECT_EQ(stopped["properties"][1]["verdict"], "unknown");

  folder_.write("counters.pml", "no model any more");
  const CommandResult resumed = run({"resume", "--json", "--threads", "2"});
  EXPECT_EQ(resumed.status, 0);
  EXPECT_THAT(resumed.err, HasSubstr("counters.pml has changed"));
  EXPECT_EQ(resumed.json()["resumed_from"], stopped["states"]);
  EXPECT_EQ(resumed.json()["properties"][0]["states"], 1'000'000);
  EXPECT_EQ(resumed.json()["properties"][1]["verdict"], "holds");
}

TEST_F(Commands, SignalsCheckpointAndStop) {
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) {
    const std::string store = "store " + std::to_string(signal);
    TrawlProcess process(folder_, {"explore", "counters.pml", "-DLIMIT=30000", "--threads", "1", "--time",
                                   "20s", "--store", store});
    const auto job = folder_.path() / store / "1-counters/search-0/job";
    for (int tries = 0; tries < 6000 && !std::filesystem::exists(job); ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    process.signal(signal);
    const CommandResult result = process.wait();
    EXPECT_EQ(result.status, 3);
    EXPECT_THAT(result.out, HasSubstr("interrupted"));
    EXPECT_THAT(result.out, HasSubstr("trawl resume 1-counters --store '" + store + "'"));
  }
}

TEST_F(Commands, OnlyARepeatedFinishedRunLosesItsNodes) {
  const Words words{"check", "counters.pml", "--invariant", "a < 2"};
  const std::string trace = report(words, 1)["properties"][1]["trace"];
  report({"check", "counters.pml", "--invariant", "a < 1"}, 1);
  EXPECT_EQ(report({"resume", "1"}, 1)["verdict"], "violated");
  EXPECT_GT(databases_in("1-counters"), 0);
  report(words, 1);
  EXPECT_EQ(databases_in("1-counters"), 0);
  EXPECT_GT(databases_in("2-counters"), 0);
  EXPECT_EQ(run({"replay", trace}).status, 0);
  EXPECT_THAT(run({"resume", "1"}).err, HasSubstr("3-counters repeated it"));
}

TEST_F(Commands, AModelThatOutgrowsItsRoomIsImportedAgain) {
  folder_.write("m.pml", R"(byte n;
proctype Child() { n++; end: false }
init { byte i; do :: i < 20 -> run Child(); i++; n == i :: else -> break od; assert(n < 20) })");
  const Json property = report({"check", "m.pml"}, 1)["properties"][0];
  EXPECT_EQ(property["kind"], "assertion");
  EXPECT_EQ(run({"replay", property["trace"]}).status, 0);
  EXPECT_EQ(run({"simulate", "m.pml", "--json"}).json()["values"]["n"], "20");
}

TEST_F(Commands, InfoSummarises) {
  const Json json = run({"info", "counters.pml", "--json"}).json();
  EXPECT_EQ(json["language"], "promela");
  EXPECT_EQ(json["variable_names"], Json({"a", "b", "c"}));
  EXPECT_EQ(json["symbolic"], false);
  folder_.write("bounded.scxml",
                "<scxml><datamodel><data id='x' expr='0'/></datamodel><state id='a'><transition event='e' "
                "cond='x &lt; 3'><assign location='x' expr='x + 1'/></transition></state></scxml>");
  EXPECT_EQ(run({"info", "bounded.scxml", "--json"}).json()["symbolic"], false);
}

}  // namespace
}  // namespace trawl::testing
