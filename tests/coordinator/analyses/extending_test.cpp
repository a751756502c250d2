// The examples of docs/extending.md, which quotes them from here.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "common/model/builder.hpp"
#include "common/node/records.hpp"
#include "coordinator/cli/command_line.hpp"
#include "coordinator/export/exporters.hpp"
#include "coordinator/import/import.hpp"
#include "tests/support/scratch_folder.hpp"
#include "worker/filters/filter.hpp"
#include "worker/search/order.hpp"

namespace trawl::testing {
namespace {

/// Counts the nodes that have more than one child.
class ForkFilter final : public Filter {
 public:
  explicit ForkFilter(FilterContext& context) : context_(context) {}

  void inspect(Expansion& expansion) override {
    std::map<Word, int> children;  // By the label of their parent.
    for (const Word* child : Records(RecordFormat{context_.format.node}, expansion.children.words())) {
      if (++children[child[0]] == 2) ++context_.results.counters["forks"];
    }
  }

 private:
  FilterContext& context_;
};

void add_filter() {
  filter_makers()["forks"] = [](FilterContext& context, const std::vector<std::int64_t>& /*arguments*/) {
    return std::make_unique<ForkFilter>(context);
  };
}

/// Depth first, but with the newest few nodes in random order.
void add_order() {
  orders()["shaky"] = [](const Arrival& arrival) { return arrival.sequence + (arrival.random & 3); };
}

/// Each line names a state. A machine goes through them in turn, for ever.
void import_ring(const ImportOptions& /*options*/, FileId main, Model& model) {
  std::vector<std::string> names;
  std::istringstream text(model.sources[main].text);
  for (std::string line; std::getline(text, line);) names.push_back(line);
  if (names.empty()) model.sources.fail({main, 1, 1}, "a ring needs a state");

  Builder builder(model);
  const MachineId ring = builder.machine("ring", "ring", names.size() + 1);
  for (std::uint32_t at = 1; at <= names.size(); ++at) {
    const std::uint32_t next = at % names.size() + 1;
    const Position position{main, at, 1};
    const TransitionId leave = model.transitions.add({ring, at, next, "leave_" + names[at - 1], position});
    const StmtId moves = builder.sequence({builder.fire(leave), builder.go(ring, next)});
    model.machines[ring].locations[at] = {names[at - 1], position, moves, true};
  }
  model.init = builder.go(ring, 1);
  builder.interleave();
}

void add_importer() { languages().push_back({"ring", {".ring"}, import_ring}); }

/// A line for each edge of the tree. That of a merged child leads to the node that stands for it.
std::string edge_list(const RunTree& tree) {
  std::string text;
  for (std::size_t place = 0; place < tree.nodes.size(); ++place) {
    const TreeNode& node = tree.nodes[place];
    const std::size_t target = node.cut && node.cut->into ? *node.cut->into : place;
    if (node.parent) text += std::to_string(*node.parent) + ' ' + std::to_string(target) + '\n';
  }
  return text;
}

void add_exporter() { exporters()["edges"] = {.of_tree = edge_list}; }

class Extending : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    add_filter();
    add_order();
    add_importer();
    add_exporter();
  }

  /// Standard output of the command line, in this process.
  std::string run(std::vector<std::string> words) {
    words.insert(words.begin(), "trawl");
    words.insert(words.end(), {"--store", (folder_.path() / "store").string()});
    std::vector<char*> arguments;
    arguments.reserve(words.size());
    for (std::string& word : words) arguments.push_back(word.data());
    ::testing::internal::CaptureStdout();
    const int status = run_command_line(static_cast<int>(arguments.size()), arguments.data());
    std::string output = ::testing::internal::GetCapturedStdout();
    EXPECT_EQ(status, 0) << output;
    return output;
  }

  nlohmann::json explore_grid(std::vector<std::string> words) {
    const std::string grid = folder_.write(
        "grid.pml",
        "byte x, y; active proctype P() { end: do :: d_step { x < 9; x++ } :: d_step { y < 9; y++ } od }");
    words.insert(words.begin(), {"explore", grid, "--json", "--reduce", "none"});
    return nlohmann::json::parse(run(words));
  }

  ScratchFolder folder_;
};

TEST_F(Extending, AFilterAddsUpAcrossThreads) {
  EXPECT_EQ(explore_grid({"--filter", "forks", "--threads", "2"})["counters"]["forks"], 81);
}

TEST_F(Extending, AnOrderChangesWhatComesFirst) {
  EXPECT_EQ(explore_grid({"--order", "shaky"})["states"], 100);
  const auto states_to_corner = [&](const char* order) {
    return explore_grid({"--order", order, "--threads", "1", "--reach", "x + y == 18"})["states"].get<int>();
  };
  EXPECT_LT(states_to_corner("shaky"), states_to_corner("bfs"));
}

TEST_F(Extending, AnImporterFeedsAnExporter) {
  const std::string lights = folder_.write("lights.ring", "red\ngreen\namber\n");
  EXPECT_EQ(run({"export", lights, "--format", "edges"}), "0 1\n1 2\n2 0\n");
  EXPECT_THAT(run({"explore", lights, "--through", "amber"}), ::testing::HasSubstr("leave_green"));
}

TEST_F(Extending, TheManualQuotesThisFile) {
  const std::string manual = read_file(TRAWL_SOURCE_DIR "/docs/extending.md");
  const std::string source = read_file(TRAWL_SOURCE_DIR "/tests/coordinator/analyses/extending_test.cpp");
  const std::string fence = "```cpp\n";
  int snippets = 0;
  for (std::size_t at = manual.find(fence); at != std::string::npos;
       at = manual.find(fence, at), ++snippets) {
    at += fence.size();
    const std::string snippet = manual.substr(at, manual.find("```", at) - at);
    EXPECT_NE(source.find(snippet), std::string::npos) << snippet;
  }
  EXPECT_EQ(snippets, 4);
}

}  // namespace
}  // namespace trawl::testing
