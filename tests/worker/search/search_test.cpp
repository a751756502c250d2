#include <gtest/gtest.h>

#include <random>

#include "common/model/builder.hpp"
#include "coordinator/run/launch.hpp"
#include "storage/search_folder.hpp"
#include "tests/support/random_model.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/simulated_cluster.hpp"
#include "tests/worker/search/reference_graph.hpp"

namespace trawl::testing {
namespace {

constexpr PredicateId p{0};
constexpr PredicateId q{1};

/// A search in a folder of its own.
struct Search {
  explicit Search(Job job) : start{.folder = scratch.path() / "search", .job = std::move(job)} {
    SearchFolder(start.folder).create(start.job);
  }
  const Checkpoint& run(const Simulation& simulation) {
    return end = simulate(start, simulation).end.value();
  }

  /// Crashes again and again, each time a little later, and resumes with other workers.
  const Checkpoint& run_with_crashes(std::uint64_t seed, std::size_t bytes_per_lane = 1 << 30) {
    std::mt19937_64 random(seed);
    start.budget.checkpoint_seconds = 0.002;
    for (std::uint64_t turns = 100;; turns += turns / 2, ++crashes) {
      const auto workers = static_cast<std::uint32_t>(1 + random() % 5);
      const auto result = simulate(start, {workers, random(), turns + random() % turns, 3, bytes_per_lane});
      if (result.end) return end = *result.end;
      start.from = SearchFolder(start.folder).latest();
    }
  }

  NodePath path(const Subject& subject) const {
    return StoredNodes(start.folder, start.job, end.segments)
        .path(subject, end.results.witnesses.at(subject));
  }

  ScratchFolder scratch;
  Start start;
  Checkpoint end;
  int crashes = 0;
};

/// Calls `test(model, graph, seed)` on the first `count` random models of `least` to `most` nodes.
template <class Test>
void for_models(int count, std::size_t least, std::size_t most, Test test) {
  for (std::uint64_t seed = 0; count > 0 && !::testing::Test::HasFailure(); ++seed) {
    const Model model = random_model(seed);
    const auto graph = ReferenceGraph::of(model, most);
    if (!graph || graph->children.size() < least) continue;
    SCOPED_TRACE(seed);
    test(model, *graph, seed);
    --count;
  }
}

/// `digits` counters from 0 to `top`, of which a step raises one. Predicate p: the first is at its top.
Model grid(int digits, int top, bool wraps = false) {
  Model model;
  Builder build(model);
  std::vector<StmtId> moves;
  for (int i = 0; i < digits; ++i) {
    const VarId digit = model.variables.add({.name = "d" + std::to_string(i), .range = {0, top}});
    const ExprId value = build.load(digit);
    const ExprId below_top = build.binary(Op::less, value, build.constant(top));
    const StmtId raise = build.assign(digit, build.binary(Op::add, value, build.constant(1)));
    moves.push_back(
        build.branch(below_top, raise, wraps ? build.assign(digit, build.constant(0)) : build.fail()));
    if (i == 0) model.predicates.add({"top", build.negation(below_top)});
  }
  model.init = build.skip();
  model.step = build.choice(moves);
  return model;
}

void expect_whole_graph(const Search& search, const ReferenceGraph& graph) {
  EXPECT_EQ(search.end.ending, Ending::exhausted);
  EXPECT_EQ(search.end.results.states, graph.children.size());
  EXPECT_EQ(search.end.results.edges, graph.edges());
  std::set<SiteId> sites;
  for (const auto& [subject, witness] : search.end.results.witnesses) {
    sites.insert(SiteId{subject.id});
    EXPECT_TRUE(graph.has(search.path(subject)));
  }
  EXPECT_EQ(sites.size(), graph.sites.size());
}

TEST(Search, AnyOrderAndNumberOfWorkersFindsTheWholeGraph) {
  for_models(24, 50, 3000, [](const Model& model, const ReferenceGraph& graph, std::uint64_t seed) {
    constexpr std::array orders{"bfs", "dfs", "random", "weighted"};
    Search search({model, {.order = orders[seed % 4], .seed = seed}});
    search.run({.workers = static_cast<std::uint32_t>(1 + seed % 9), .seed = seed, .slowness = 10});
    expect_whole_graph(search, graph);
  });
}

TEST(Search, RealThreadsFindTheWholeGraph) {
  for_models(12, 500, 5000, [](const Model& model, const ReferenceGraph& graph, std::uint64_t seed) {
    Search search({model, {}});
    Watcher watcher;
    search.end = run_search(search.start, {.threads = static_cast<std::uint32_t>(1 + seed % 4)}, watcher);
    expect_whole_graph(search, graph);
  });
}

TEST(Search, CrashesLoseNothing) {
  int crashes = 0;
  for_models(8, 1000, 5000, [&](const Model& model, const ReferenceGraph& graph, std::uint64_t seed) {
    Search search({model, {.order = seed % 2 == 0 ? "bfs" : "dfs"}});
    search.run_with_crashes(seed);
    expect_whole_graph(search, graph);
    crashes += search.crashes;
  });
  EXPECT_GT(crashes, 20);
}

TEST(Search, ANodeMetAgainAtALowerDepthIsExpandedAgain) {
  for_models(16, 200, 5000, [](const Model& model, const ReferenceGraph& graph, std::uint64_t seed) {
    const std::uint64_t depth = graph.depth.back() * 2 / 3;
    Search search({model, {.order = seed % 2 == 0 ? "bfs" : "dfs", .max_depth = depth}});
    Results results =
        (seed % 3 == 0 ? search.run_with_crashes(seed) : search.run({4, seed, unlimited, 10})).results;
    EXPECT_EQ(results.per_depth, graph.per_depth(depth));
    EXPECT_GT(results.counters["open.the depth limit"], 0U);
    std::uint64_t edges = 0;
    for (std::size_t node = 0; graph.depth[node] < depth; ++node) edges += graph.children[node].size();
    EXPECT_EQ(results.edges, edges);
  });
}

TEST(Search, ShortestCounterexampleIsShortest) {
  int violated = 0;
  for_models(30, 50, 3000, [&](const Model& model, const ReferenceGraph& graph, std::uint64_t seed) {
    if (graph.sites.empty()) return;
    Search search(
        {model, {.order = seed % 2 == 0 ? "bfs" : "dfs", .stop_at_violation = true, .shortest = true}});
    EXPECT_EQ(search.run({5, seed, unlimited, 20}).ending, Ending::found);
    std::uint64_t found = unlimited;
    for (const auto& [subject, witness] : search.end.results.witnesses) {
      found = std::min(found, search.path(subject).nodes.size() - (SiteId{subject.id} == model.deadlock));
    }
    EXPECT_EQ(found, std::ranges::min_element(graph.sites, {}, [](const auto& site) {
                       return site.second;
                     })->second);
    ++violated;
  });
  EXPECT_GT(violated, 10);
}

TEST(Search, FindsAnAcceptingCycleExactlyIfThereIsOne) {
  std::map<bool, int> verdicts;
  for_models(80, 8, 400, [&](Model model, const ReferenceGraph& graph, std::uint64_t seed) {
    model.recurrence = p;
    Search search({model, {.obligations = {{q, p}}}});
    const auto& witnesses =
        (seed % 8 == 0 ? search.run_with_crashes(seed) : search.run({1 + std::uint32_t(seed % 6), seed}))
            .results.witnesses;
    EXPECT_EQ(witnesses.contains({Subject::Kind::obligation}), graph.breaks({q, p}));
    ASSERT_EQ(witnesses.contains({Subject::Kind::cycle}), graph.has_cycle_through(p));
    ++verdicts[graph.has_cycle_through(p)];
    if (!graph.has_cycle_through(p)) return;
    const NodePath lasso = search.path({Subject::Kind::cycle});
    EXPECT_TRUE(graph.has(lasso));
    EXPECT_TRUE(std::ranges::any_of(std::span(lasso.nodes).subspan(lasso.cycle_start), [&](const auto& node) {
      return graph.satisfied.at(p)[graph.index.at(node)];
    }));
  });
  EXPECT_GT(verdicts[false], 10);
  EXPECT_GT(verdicts[true], 10);
}

TEST(Search, TheAnalysisOfAGraphResumesAndOutgrowsMemory) {
  int resumed = 0;
  for_models(8, 1500, 6000, [&](Model model, const ReferenceGraph& graph, std::uint64_t seed) {
    model.recurrence = p;
    Search search({model, {.obligations = {{q, p}}}});
    std::mt19937_64 random(seed);
    Simulation simulation{.workers = 2, .bytes_per_lane = seed % 2 == 0 ? 10'000U : 1U << 30};
    for (search.start.budget.seconds = 0.003; search.run(simulation).resumable();
         search.start.from = search.end) {
      search.start.budget.seconds *= 1.4;
      if (random() % 4 == 0) simulation.workers = 1 + random() % 3;
      resumed += search.end.graph_lanes == simulation.workers;
    }
    const Results& results = search.end.results;
    EXPECT_EQ(results.states, graph.children.size());
    EXPECT_FALSE(results.counters.contains("open.steps that leave the stored graph"));
    EXPECT_EQ(results.witnesses.contains({Subject::Kind::obligation}), graph.breaks({q, p}));
    ASSERT_EQ(results.witnesses.contains({Subject::Kind::cycle}), graph.has_cycle_through(p));
    if (graph.has_cycle_through(p)) EXPECT_TRUE(graph.has(search.path({Subject::Kind::cycle})));
  });
  EXPECT_GT(resumed, 5);
}

TEST(Search, AnInterruptedAnalysisGoesOnWithoutLoadingTheSearch) {
  for (const bool wraps : {false, true}) {
    Model model = grid(3, 29, wraps);
    model.recurrence = p;
    Search search({model, {}});
    const double whole = simulate(search.start, {.workers = 2}).seconds;
    SearchFolder(search.start.folder).create(search.start.job);
    search.start.budget.seconds = 0.6 * whole;
    search.start.from = search.run({.workers = 2});
    ASSERT_EQ(search.end.graph_lanes, 2U);

    search.start.budget.seconds = 0;
    const Results& results = search.run({.workers = 2, .bytes_per_lane = 50'000}).results;
    EXPECT_FALSE(results.counters.contains("loading.microseconds"));
    EXPECT_EQ(results.witnesses.contains({Subject::Kind::cycle}), wraps);
  }
}

TEST(Search, TheProbeFindsACycleInAGraphTooLargeToBuild) {
  Model model = grid(8, 5000, true);
  model.recurrence = p;
  Search search({model, {.stop_at_violation = true, .probe = true}});
  Watcher watcher;
  search.end = run_search(search.start, {.threads = 1}, watcher);
  EXPECT_EQ(search.end.ending, Ending::found);
  const NodePath lasso = search.path({Subject::Kind::cycle});
  EXPECT_EQ(lasso.nodes.size() - lasso.cycle_start, 5001U);
}

TEST(Search, StaysExactBeyondMemory) {
  constexpr std::size_t little = 200'000;
  Search plain({grid(4, 19, true), {}});
  EXPECT_EQ(plain.run({.workers = 2, .bytes_per_lane = little}).results.states, 160'000U);
  EXPECT_EQ(plain.end.results.edges, 640'000U);

  // Levels of this one are wider than the frontier's share many times over.
  Search wide({grid(20, 1), {}});
  EXPECT_EQ(wide.run({.bytes_per_lane = 20 * little}).results.states, 1U << 20);
  EXPECT_EQ(wide.end.results.edges, 10U << 20);

  Search crashing({grid(4, 15, true), {}});
  EXPECT_EQ(crashing.run_with_crashes(1, little).results.states, 65'536U);

  Search bounded({grid(3, 39, true), {.order = "random", .max_depth = 60}});
  const auto graph = ReferenceGraph::of(bounded.start.job.model, 100'000);
  EXPECT_EQ(bounded.run({.workers = 2, .bytes_per_lane = little}).results.per_depth, graph->per_depth(60));
}

TEST(Search, HundredsOfWorkersShareTheWorkEvenly) {
  Search small({grid(3, 11), {}});
  Search large({grid(5, 11), {}});
  const SimulationResult brief = simulate(small.start, {.workers = 256});
  const SimulationResult lengthy = simulate(large.start, {.workers = 256});
  ASSERT_EQ(lengthy.end->results.states, 248'832U);
  const auto busiest = std::ranges::max(lengthy.end->workers, {}, &WorkerFigures::expanded).expanded;
  EXPECT_LE(busiest, 1.2 * 248'832 / 256);
  EXPECT_LE(lengthy.coordinator_bytes / lengthy.seconds, 1.1 * brief.coordinator_bytes / brief.seconds);
}

TEST(Search, SubtreesSpreadByStealing) {
  Search search({grid(3, 20), {.merge = Merge::none, .max_depth = 11}});
  const Checkpoint& end = search.run({.workers = 8});
  EXPECT_EQ(end.results.per_depth.back(), 177'147);
  for (const WorkerFigures& worker : end.workers) EXPECT_GT(worker.expanded, 0U);
}

TEST(Search, MergingWithAncestorsAloneCutsOnlyLoops) {
  // The paths without a repeat in a square of two bits: the empty one, and two each of 1, 2 and 3 steps.
  Search search({grid(2, 1, true), {.ancestors_only = true, .filters = {{"observe", {0}}}}});
  EXPECT_EQ(search.run({.workers = 3}).results.states, 7U);
  EXPECT_EQ(search.end.results.counters["observed.0"], 4U);
  EXPECT_EQ(search.path({Subject::Kind::predicate, 0}).nodes.back().size(), 1U);
}

TEST(Search, LimitsAndFilters) {
  const auto run = [](SearchOptions options, std::uint32_t workers) {
    return Checkpoint(Search({grid(3, 9), std::move(options)}).run({.workers = workers}));
  };
  EXPECT_EQ(run({.max_steps = 100}, 3).results.expanded, 100U);
  EXPECT_EQ(run({.max_steps = 100}, 1).ending, Ending::limit);
  EXPECT_EQ(run({.max_steps = 1000}, 3).ending, Ending::exhausted);
  EXPECT_NEAR(run({.max_nodes = 100}, 1).results.states, 101, 1);
  EXPECT_EQ(run({.filters = {{"width", {1}}}}, 2).results.states, 28U);
  EXPECT_EQ(run({.filters = {{"avoid", {0}}}}, 2).results.counters["open.avoided nodes"], 100U);
  EXPECT_EQ(run({.filters = {{"reach", {0}}}}, 2).ending, Ending::found);
}

TEST(Search, HitOrJumpFollowsMilestonesDeepIntoAWideGraph) {
  Model model = grid(10, 250);
  Builder build(model);
  JumpOptions jump{.height = 3};
  for (int value = 2; value <= 200; value += 2) {
    const ExprId passed = build.binary(Op::less_equal, build.constant(value), build.load(VarId{7}));
    jump.milestones.push_back(model.predicates.add({"", passed}));
  }
  Search search({model, {.jump = jump}});
  EXPECT_EQ(search.run({.workers = 2}).ending, Ending::found);
  EXPECT_EQ(search.path({Subject::Kind::milestones}).nodes.size(), 201U);
}

}  // namespace
}  // namespace trawl::testing
