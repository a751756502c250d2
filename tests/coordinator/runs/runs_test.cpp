#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <thread>

#include "tests/support/trawl_command.hpp"

namespace trawl::testing {
namespace {

using ::testing::HasSubstr;

const std::string root = TRAWL_SOURCE_DIR;
const std::string diners = root + "/configs/bench/diners.pml";
const std::string protocols = root + "/configs/examples/cluster/";

TEST(Runs, ListsShowsAndCleans) {
  const ScratchFolder folder;
  EXPECT_THAT(run_trawl(folder, {"runs"}).out, HasSubstr("no runs"));
  ASSERT_EQ(run_trawl(folder, {"check", diners, "-DN=3"}).status, 0);
  ASSERT_EQ(run_trawl(folder, {"explore", diners, "-DN=30", "--time", "0.05s"}).status, 3);

  const auto runs = run_trawl(folder, {"runs", "--json"}).json()["runs"];
  ASSERT_EQ(runs.size(), 2U);
  EXPECT_EQ(runs[0]["state"], "finished");
  EXPECT_EQ(runs[0]["verdict"], "holds");
  EXPECT_EQ(runs[1]["state"], "stopped");
  EXPECT_THAT(run_trawl(folder, {"runs", "show", "2"}).out, HasSubstr("interrupted"));

  EXPECT_EQ(run_trawl(folder, {"clean", "1", "no-such-run"}).status, 2);
  EXPECT_EQ(run_trawl(folder, {"clean", "--dry-run", "--json"}).json()["removed"].size(), 1U);
  const auto cleaned = run_trawl(folder, {"clean", "--json"}).json();
  EXPECT_EQ(cleaned["removed"][0], runs[0]["run"]);
  EXPECT_EQ(cleaned["kept"][0], runs[1]["run"]);
  EXPECT_EQ(run_trawl(folder, {"clean", "--all", "--json"}).json()["removed"][0], runs[1]["run"]);
}

TEST(Runs, DamageIsNamedAndNoStatesAreThrownAway) {
  const ScratchFolder folder;
  ASSERT_EQ(run_trawl(folder, {"explore", diners, "-DN=30", "--time", "0.05s"}).status, 3);
  const std::filesystem::path search = folder.path() / ".trawl/1-diners/search-0";
  rename(search / "checkpoint", search / "checkpoint.older");
  EXPECT_THAT(run_trawl(folder, {"resume", "--time", "0.05s"}).err, HasSubstr("the one before"));

  remove(search / "job");
  const CommandResult refused = run_trawl(folder, {"resume"});
  EXPECT_EQ(refused.status, 4);
  EXPECT_THAT(refused.err, HasSubstr("job is missing"));
  EXPECT_TRUE(exists(search / "nodes-0-0"));
}

TEST(Runs, ALiveRunShowsItsWorkersAndIsNeverCleaned) {
  const ScratchFolder folder;
  TrawlProcess search(folder,
                      {"explore", diners, "-DN=30", "--threads", "1", "--no-native", "--time", "60s"});
  std::string shown;
  for (int tries = 0; tries < 600 && shown.find("last checkpoint") == std::string::npos; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    shown = run_trawl(folder, {"runs", "show"}).out;
  }
  EXPECT_THAT(shown, HasSubstr("worker 0"));
  EXPECT_TRUE(run_trawl(folder, {"clean", "--all", "--json"}).json()["removed"].empty());
  EXPECT_EQ(run_trawl(folder, {"clean", "1"}).status, 2);
  search.signal(SIGINT);
  EXPECT_EQ(search.wait().status, 3);
}

TEST(Runs, ALargeStoreSaysHowToCleanIt) {
  const ScratchFolder folder;
  EXPECT_EQ(run_trawl(folder, {"check", diners, "-DN=2"}).err, "");
  std::filesystem::resize_file(folder.write(".trawl/1-diners/sparse", ""), std::uintmax_t{2} << 30);
  EXPECT_THAT(run_trawl(folder, {"check", diners, "-DN=3"}).err, HasSubstr("trawl clean"));
}

TEST(Runs, StoppedAndResumedGivesTheCountOfAnUnbrokenRun) {
  const ScratchFolder folder;
  const auto unbroken = run_trawl(folder, {"explore", diners, "-DN=11", "--reduce", "none", "--json"}).json();
  CommandResult part = run_trawl(
      folder, {"explore", diners, "-DN=11", "--reduce", "none", "--time", "0.02s", "--no-native", "--json"});
  ASSERT_EQ(part.status, 3);
  part = run_trawl(folder, {"resume", "--threads", "3", "--memory", "64M", "--json"});
  EXPECT_EQ(part.json()["states"], unbroken["states"]);
  EXPECT_EQ(part.json()["transitions"], unbroken["transitions"]);
}

TEST(Runs, ASymbolicSearchStaysExactBeyondMemory) {
  const ScratchFolder folder;
  const std::vector<std::string> search{"explore", root + "/configs/bench/orders.xlia", "--merge", "equal",
                                        "--json"};
  std::vector<std::string> capped = search;
  capped.insert(capped.end(), {"--memory", "45M", "--threads", "1"});
  EXPECT_EQ(run_trawl(folder, search).json()["states"], 32 * 32 * 32);
  EXPECT_EQ(run_trawl(folder, capped).json()["states"], 32 * 32 * 32);
}

TEST(Runs, AFindingWithNoConcreteRunDoesNotHideARealOne) {
  const ScratchFolder folder;
  // As a set of values, `read` deadlocks where x <= 0; for each single value, the other operand runs.
  const std::string model = folder.write("m.xlia", R"(@xlia< system , 1.0 >:
    system S { @machine: statemachine M { @public: port input p(int); @private: var int x = 0; var int n = 0;
    @region:
      state< start > idle { transition take --> read { input p(x); } }
      state read { transition pass --> stuck { { |or#else| guard(x > 0); n = 1; } } }
      state stuck { transition never --> idle { guard(n == 7); } } } })");
  const CommandResult result = run_trawl(folder, {"check", model, "--threads", "1", "--reduce", "none"});
  EXPECT_EQ(result.status, 1) << result.out << result.err;
}

TEST(Runs, AnAbridgedSearchProvesWithFewStatesAndYieldsToAnExactOne) {
  const ScratchFolder folder;
  const auto check = [&](const std::string& property, const std::string& text) {
    const std::string model = folder.write("m.pml", R"(byte n;
      active [3] proctype p() { byte i; i = 1; i = i + 1; i = i * 2; i = i + 1; n = i - 4 + _pid } )" +
                                                        text);
    return run_trawl(folder, {"check", model, "--threads", "1", "--property", property, "--json"}).json();
  };
  for (const auto& [property, text] : {std::pair("never", "never { do :: true -> assert(n < 4) od }"),
                                       std::pair("ltl:f", "ltl f { <> [] (n > 0) }")}) {
    const nlohmann::json report = check(property, text);
    EXPECT_EQ(report["verdict"], "holds") << text;
    EXPECT_LT(report["states"], 100) << text;
  }
  // No process sets n in its first four steps, which only a claim that counts them can tell.
  EXPECT_EQ(check("never", "never { true; true; true; true; n > 0 }")["verdict"], "holds");
  EXPECT_EQ(check("never", "never { if :: do :: true od :: true; true; true; true; n > 0 fi }")["verdict"],
            "holds");
  const std::string endless = "int m; active proctype q() { do :: m++; assert(m != 0) od } ";
  const nlohmann::json bounded = check("never", endless + "never { true; true; true; false }");
  EXPECT_EQ(bounded["verdict"], "holds");
  EXPECT_LT(bounded["states"], 100);
  EXPECT_EQ(check("never", "never { true; true; true; true; true; n > 0 }")["verdict"], "violated");
  EXPECT_EQ(check("never", "never { true; true; true; true; accept: do :: n > 0 od }")["verdict"], "holds");
  for (const std::string formula : {"<> [] (n == 1)", "(n == 0) U (n == 1)", "[] (n < 3)"}) {
    const nlohmann::json report = check("ltl:f", "ltl f { " + formula + " }");
    ASSERT_EQ(report["verdict"], "violated") << formula;
    EXPECT_EQ(run_trawl(folder, {"replay", report["properties"][0]["trace"]}).status, 0) << formula;
  }
}

TEST(Runs, ACoverIsFoundAmongNodesWithOtherConstants) {
  const ScratchFolder folder;
  // (0, 0), the 40 nodes (k, y > 0), and (x > 100, y > 0): these cover (k, 5), (k, y > 3) and (200, y > 0).
  const std::string model = folder.write("m.xlia", R"(@xlia< system , 1.0 >:
    system S { @machine: statemachine M { @public: port input p(int); @private: var int x = 0; var int y = 0;
    @region: state< start > s {
      transition count --> s { guard x < 40; x = x + 1; input p(y); guard y > 0; }
      transition fix --> s { guard x > 0; y = 5; }
      transition narrow --> s { guard y > 3; }
      transition leap --> s { guard x == 40; input p(x); guard x > 100; }
      transition land --> s { guard x > 100; x = 200; } } } })");
  EXPECT_EQ(
      run_trawl(folder, {"explore", model, "--threads", "1", "--reduce", "none", "--json"}).json()["states"],
      42);
}

TEST(Runs, ALongLoopIsNoViolationUnlessItCannotEnd) {
  const ScratchFolder folder;
  const auto status = [&](const std::string& options) {
    const std::string model =
        folder.write("m.pml", "int i; init { atomic { do " + options + " od }; assert(i > 0) }");
    return run_trawl(folder, {"check", model, "--threads", "1", "--keep-going"}).status;
  };
  EXPECT_EQ(status(":: i < 1000000 -> i++ :: else -> break"), 0);
  EXPECT_EQ(status(":: i < 50000000 -> i++ :: else -> break"), 3);
  EXPECT_EQ(status(":: i++"), 1);
}

TEST(Runs, AnAlteredRecordIsRefused) {
  const ScratchFolder folder;
  ASSERT_EQ(run_trawl(folder, {"check", folder.write("m.pml", "init { assert(1 < 2) }")}).status, 0);
  std::string record = read_file(folder.path() / ".trawl/1-m/request.json");
  folder.write(".trawl/1-m/request.json", record.replace(record.find("1 < 2"), 5, "1 < 3"));
  const CommandResult resumed = run_trawl(folder, {"resume"});
  EXPECT_EQ(resumed.status, 4);
  EXPECT_THAT(resumed.err, HasSubstr("checksum"));
}

TEST(Runs, AFormulaCannotHideBehindAnotherOfItsName) {
  const ScratchFolder folder;
  const std::string model = folder.write("m.pml", "byte x; init { x = 1 } ltl option1 { [] (x < 9) }");
  EXPECT_EQ(run_trawl(folder, {"check", model, "--ltl", "[] (x < 1)"}).status, 2);
}

TEST(Protocols, TerminationAndCheckpointsAreRightAndTheirShortcutsWrong) {
  const ScratchFolder folder;
  EXPECT_EQ(run_trawl(folder, {"check", protocols + "termination.pml", "--fair"}).status, 0);
  EXPECT_EQ(run_trawl(folder, {"check", protocols + "termination.pml", "-DONE_WAVE", "--property", "safety"})
                .status,
            1);
  EXPECT_EQ(run_trawl(folder, {"check", protocols + "checkpoint.pml"}).status, 0);
  EXPECT_EQ(run_trawl(folder, {"check", protocols + "checkpoint.pml", "-DNO_DRAIN"}).status, 1);
}

TEST(Kills, AFewSeededOnesLoseNothing) {
  const std::string command =
      "'" + root + "/scripts/kill-test' --kills 9 --seed 1 --trawl '" TRAWL_BINARY "'";
  EXPECT_EQ(std::system(command.c_str()), 0);
}

}  // namespace
}  // namespace trawl::testing
