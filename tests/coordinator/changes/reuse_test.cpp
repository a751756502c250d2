#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "coordinator/run/stored_search.hpp"
#include "tests/support/random_promela.hpp"
#include "tests/support/random_xlia.hpp"
#include "tests/support/trawl_command.hpp"
#include "worker/search/stored_nodes.hpp"

namespace trawl::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

const std::string configs = TRAWL_SOURCE_DIR "/configs/";
const std::string first_dimmer = configs + "examples/edits/dimmer-1.xlia";
const std::string second_dimmer = configs + "examples/edits/dimmer-2.xlia";

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

std::string edited(const std::string& path, const std::string& before, const std::string& after) {
  std::string text = read_file(path);
  return text.replace(text.find(before), before.size(), after);
}

/// Each stored node with its parent, in the order in which they were found.
std::vector<Word> nodes_of(const ScratchFolder& folder, const std::string& store, const std::string& name) {
  const StoredRun run = StoredRun::open(folder.path() / store, name);
  const StoredSearch search(run);
  std::vector<Word> words;
  StoredNodes(search.folder, search.job, search.last.segments)
      .for_each([&](NodeId, NodeId parent, std::span<const Word> node) {
        words.push_back(static_cast<Word>(parent));
        words.insert(words.end(), node.begin(), node.end());
        return true;
      });
  return words;
}

/// Explores with `--reuse` and afresh, and expects the very same graph. Null if the model is refused.
json explore_both_ways(const ScratchFolder& folder, const std::string& model, const Words& options) {
  const Words command = Words{"explore", model, "--json", "--threads", "1"} + options;
  const CommandResult result = run_trawl(folder, command + Words{"--store", "fresh"});
  if (result.status == 2) return {};
  const json fresh = result.json();
  json memoised = run_trawl(folder, command + Words{"--reuse"}).json();
  for (const char* key : {"states", "transitions", "complete", "violations", "coverage"})
    EXPECT_EQ(memoised[key], fresh[key]) << key;
  EXPECT_TRUE(nodes_of(folder, ".trawl", memoised["run"]) == nodes_of(folder, "fresh", fresh["run"]));
  return memoised;
}

/// Changes one digit or operator after the declarations, or drops a line that holds a transition.
std::string randomly_edited(std::string text, std::mt19937& random) {
  const std::size_t first = std::min(text.find("transition"), text.find("proctype"));
  for (;;) {
    const std::size_t at = first + random() % (text.size() - first);
    if (text.compare(at, 11, "transition ") == 0) return text.erase(at, text.find('\n', at) - at);
    for (const std::string_view kind : {"012", "<>", "+-"}) {
      const std::size_t index = kind.find(text[at]);
      if (index == std::string::npos || (text[at - 1] != ' ' && text[at - 1] != 's')) continue;
      text[at] = kind[(index + 1) % kind.size()];
      return text;
    }
  }
}

TEST(Reuse, TheWorkedExample) {
  const ScratchFolder folder;
  const auto explore = [&](const Words& words) {
    return run_trawl(folder, Words{"explore"} + words + Words{"--reduce", "none", "--json"}).json();
  };
  // The tree has a node for each edge and the root, and all but the stored states are its leaves.
  const auto tree = [](const json& run) {
    return std::pair(run["transitions"].get<int>(), run["transitions"].get<int>() - run["states"].get<int>());
  };
  EXPECT_EQ(tree(explore({first_dimmer})), std::pair(17, 9));
  EXPECT_EQ(tree(explore({second_dimmer, "--store", "fresh"})), std::pair(17, 9));

  const json memoised = explore({second_dimmer, "--reuse"});
  EXPECT_EQ(tree(memoised), std::pair(17, 9));
  EXPECT_EQ(memoised["counters"]["reuse.edges"].get<int>() + 1, 13);
  EXPECT_EQ(memoised["reused"], 6);
  EXPECT_EQ(memoised["retried"], 4);

  const json partial = explore({second_dimmer, "--changed-since", first_dimmer});
  EXPECT_EQ(tree(partial), std::pair(8, 4));
  EXPECT_FALSE(partial["complete"]);

  const std::string without_t1 = folder.write("third.xlia", edited(first_dimmer, "transition t1", "//"));
  EXPECT_EQ(tree(explore({without_t1, "--store", "fresh"})), std::pair(7, 3));
  const json shrunk = explore({without_t1, "--reuse", "1"});
  EXPECT_EQ(tree(shrunk), std::pair(7, 3));
  EXPECT_EQ(shrunk["counters"]["reuse.edges"].get<int>() + 1, 7);
}

TEST(Reuse, EqualsAFreshRunAfterRandomEdits) {
  const std::vector<Words> modes{
      {}, {"--merge", "equal", "--reduce", "none"}, {"--merge", "none", "--depth", "4"}};
  const char* const asked = std::getenv("TRAWL_SEEDS");
  int partly_reused = 0;
  for (std::uint32_t seed = 0; seed < (asked != nullptr ? std::stoul(asked) : 12); ++seed) {
    const ScratchFolder folder;
    std::mt19937 random(seed);
    const bool symbolic = seed % 2 == 0;
    std::string text = symbolic ? random_xlia(seed).text : random_promela(seed);
    for (int version = 0; version < 4; ++version) {
      const std::string next = version == 0 ? text : randomly_edited(text, random);
      SCOPED_TRACE(next);
      const json run = explore_both_ways(folder, folder.write(symbolic ? "m.xlia" : "m.pml", next),
                                         modes[seed % 3] + Words{"--max-nodes", "1000"});
      if (run.is_null()) continue;
      text = next;
      partly_reused += run["retried"] > 0 && run["retried"] < run["reused"] ? 1 : 0;
    }
  }
  EXPECT_GE(partly_reused, 5);
}

TEST(Reuse, EqualsAFreshRunAlongTheHistoriesOfTheExampleCharts) {
  for (const auto& history : std::filesystem::directory_iterator(configs + "examples/statecharts")) {
    if (!history.is_directory()) continue;
    const ScratchFolder folder;
    const std::set<std::filesystem::path> versions(std::filesystem::directory_iterator(history.path()), {});
    for (const auto& version : versions)
      EXPECT_FALSE(explore_both_ways(folder, version, {"--max-nodes", "500"}).is_null()) << version;
  }
}

TEST(Reuse, KeepsTheStepsThatAnInsertionOrARemovalLeavesAlone) {
  const std::string chart = R"(<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0" initial="b">
  <state id="b"><transition event="on" target="d"/></state>
  <state id="d"><transition event="up" target="f"/></state>
  <state id="f"><transition event="off" target="b"/></state>
</scxml>)";
  const std::string dimmer = read_file(first_dimmer);
  const std::string counter =
      "byte n;\nactive proctype P() { if :: n = 1 :: n = 2 fi; n++; n++; assert(n < 4) }";
  struct Case {
    std::string name, text, before, after;
    int reused, retried;
  };
  const std::vector<Case> cases{
      {"m.xlia", dimmer, "state B {", "state A2; state B { transition t6 --> A2 { input go; }", 8, 4},
      {"m.xlia", dimmer, "var int x", "var int w = 7; var int x", 8, 0},
      {"m.scxml", chart, R"(<state id="d">)",
       R"(<state id="a"/><state id="d"><transition event="new" target="a"/>)", 3, 1},
      {"m.scxml", chart, R"(<state id="d">)", R"(<state id="d"><transition event="off" target="d"/>)", 3, 1},
      {"m.pml", counter, "n = 1", "n = 1; n--", 6, 1}};
  for (const Case& edit : cases) {
    const std::string text =
        std::string(edit.text).replace(edit.text.find(edit.before), edit.before.size(), edit.after);
    for (const bool undoing : {false, true}) {
      SCOPED_TRACE(edit.after + (undoing ? ", undone" : ""));
      const ScratchFolder folder;
      const Words plain{"--reduce", "none"};
      run_trawl(folder, Words{"explore", folder.write(edit.name, undoing ? text : edit.text)} + plain);
      const json run = explore_both_ways(folder, folder.write(edit.name, undoing ? edit.text : text), plain);
      if (undoing) continue;
      EXPECT_EQ(run["reused"], edit.reused);
      EXPECT_EQ(run["retried"], edit.retried);
    }
  }
}

TEST(Reuse, FindsWhatAnEditBreaksAndForgetsWhatItMends) {
  const ScratchFolder folder;
  const std::string broken =
      folder.write("broken.xlia", edited(first_dimmer, "reset; x = 0;", "reset; x = 3;"));
  for (const Words& property : {Words{"--invariant", "Panel.x < 3", "--property", "invariant:1"},
                                Words{"--ltl", "[] <> (Panel.x < 3)", "--property", "ltl:option1"}}) {
    const auto check = [&](const std::string& model) {
      return run_trawl(folder, Words{"check", model, "--reuse", "--json"} + property).json();
    };
    EXPECT_EQ(check(first_dimmer)["verdict"], "holds");
    const json second = check(broken);
    EXPECT_EQ(second["verdict"], "violated");
    EXPECT_EQ(run_trawl(folder, {"replay", second["properties"][0]["trace"]}).status, 0);
    EXPECT_EQ(check(first_dimmer)["verdict"], "holds");
  }
}

TEST(Reuse, ServesAnyNumberOfThreadsAndWorkers) {
  const ScratchFolder folder;
  const std::string sale = configs + "bench/sale.xlia";
  const std::string changed = folder.write("sale.xlia", edited(sale, "streak >= 9", "streak >= 8"));
  const std::string cleared =
      folder.write("sale2.xlia", edited(sale, "best < 3 * second", "best < 2 * second"));
  const Words tree{"--merge", "none", "--depth", "11", "--json"};
  run_trawl(folder, Words{"explore", sale, "--threads", "3"} + tree);
  for (const auto& [model, workers] : {std::pair(cleared, "2"), std::pair(changed, "1")}) {
    const json fresh = run_trawl(folder, Words{"explore", model, "--store", "fresh"} + tree).json();
    const json run =
        run_trawl(folder, Words{"explore", model, "--reuse", "--workers", workers} + tree).json();
    EXPECT_EQ(run["per_depth"], fresh["per_depth"]);
    EXPECT_GT(run["reused"], run["states"].get<int>() * 9 / 10);
  }
}

TEST(Reuse, AConcreteResultCarriesOverWholeAndOutlivesTheOldRun) {
  const ScratchFolder folder;
  const std::string diners = configs + "bench/diners.pml";
  const json old_run = run_trawl(folder, {"check", diners, "-DN=9", "--json"}).json();
  const std::string commented = folder.write("diners.pml", "/* moved */\n\n" + read_file(diners));
  const json run = run_trawl(folder, {"check", commented, "-DN=9", "--reuse", "--json"}).json();
  EXPECT_EQ(run["verdict"], "holds");
  EXPECT_EQ(run["reused"], old_run["states"]);
  const std::vector<Word> nodes = nodes_of(folder, ".trawl", "1");
  EXPECT_EQ(run_trawl(folder, {"clean", "1"}).status, 0);
  EXPECT_TRUE(nodes_of(folder, ".trawl", "2") == nodes);
}

TEST(Reuse, StartsAfreshAndSaysWhy) {
  const ScratchFolder folder;
  EXPECT_THAT(run_trawl(folder, {"explore", first_dimmer, "--reuse"}).out, HasSubstr("no earlier run"));
  const json run = explore_both_ways(folder, second_dimmer, {"--merge", "equal"});
  EXPECT_EQ(run["reused"], 0);
  EXPECT_EQ(run["afresh"], "--merge is not the same");
  EXPECT_EQ(run_trawl(folder, {"explore", second_dimmer, "--reuse", "99"}).status, 2);
  EXPECT_EQ(run_trawl(folder, {"check", second_dimmer, "--reuse", "--changed-since", first_dimmer}).status,
            2);
  EXPECT_EQ(run_trawl(folder, {"check", second_dimmer, "--changed-since", "missing.xlia"}).status, 2);
}

TEST(Reuse, ComputesDamagedStepsAgain) {
  for (const bool truncated : {false, true}) {
    const ScratchFolder folder;
    run_trawl(folder, {"explore", first_dimmer, "--threads", "1"});
    const auto steps = folder.path() / ".trawl/1-dimmer-1/search-0/steps/0";
    ASSERT_TRUE(std::filesystem::exists(steps));
    if (truncated) std::filesystem::resize_file(steps, std::filesystem::file_size(steps) - 3);
    if (!truncated) std::fstream(steps, std::ios::in | std::ios::out).seekp(60).put('\x55');
    EXPECT_EQ(explore_both_ways(folder, second_dimmer, {})["reused"], 0);
  }
}

TEST(ChangedSince, FindsTheEditsFaultAndNeverSaysHolds) {
  const ScratchFolder folder;
  const std::string text = R"(byte noise, x;
active proctype Noise() { do :: noise++ :: noise = noise + 7 :: noise = 0 od }
active proctype P() { if :: x = 1 :: x = 2 fi; assert(x < 3) }
)";
  const std::string before = folder.write("old.pml", text);
  const std::string broken = folder.write("broken.pml", edited(before, "x = 2", "x = 3"));
  const std::string sound = folder.write("sound.pml", edited(before, "x = 2", "x = 0"));
  EXPECT_EQ(run_trawl(folder, {"check", broken, "--changed-since", before}).status, 1);
  const Words plain{"--reduce", "none", "--json"};
  const json partial = run_trawl(folder, Words{"check", sound, "--changed-since", before} + plain).json();
  const json full = run_trawl(folder, Words{"check", sound} + plain).json();
  EXPECT_EQ(partial["verdict"], "unknown");
  EXPECT_EQ(full["verdict"], "holds");
  EXPECT_LT(partial["properties"][0]["transitions"], full["properties"][0]["transitions"]);
}

}  // namespace
}  // namespace trawl::testing
