#include "coordinator/testing/generation/leaves.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "common/errors.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/run/run_tree.hpp"
#include "coordinator/run/stored_search.hpp"
#include "coordinator/testing/generation/concretiser.hpp"
#include "worker/trace/outline.hpp"

namespace trawl::testing {
namespace {

std::vector<NodeId> leaves_of(StoredNodes& nodes) {
  std::vector<NodeId> leaves;
  std::unordered_set<NodeId> parents;
  nodes.for_each([&](NodeId id, NodeId parent, std::span<const Word> /*node*/) {
    leaves.push_back(id);
    parents.insert(parent);
    return true;
  });
  std::erase_if(leaves, [&](NodeId id) { return parents.contains(id); });
  return leaves;
}

bool comes_first(const Move& a, const Move& b) {
  return std::tie(a.fired, a.choice) < std::tie(b.fired, b.choice);
}

}  // namespace

Suite suite_of_leaves(const StoredRun& run, Watcher& watcher) {
  const StoredSearch search(run);
  if (search.last.results.states > max_tree_source) {
    throw InputError(fmt::format("trawl: error: a tree of more than {} states has too many paths to write",
                                 grouped(max_tree_source)));
  }
  StoredNodes nodes(search.folder, search.job, search.last.segments);
  const std::vector<NodeId> leaves = leaves_of(nodes);
  const Subject any{Subject::Kind::predicate};
  std::vector<std::vector<Move>> paths;
  for (const NodeId leaf : std::span(leaves).first(std::min(leaves.size(), max_leaf_tests))) {
    paths.push_back(outline(nodes.path(any, {.stored = leaf}), any, search.job).moves);
  }
  // The order of the store depends on the threads.
  std::ranges::sort(paths, [](const auto& a, const auto& b) {
    return std::ranges::lexicographical_compare(a, b, comes_first);
  });

  Suite suite{.model = search.job.model,
              .interface = interface_of(search.job.model),
              .seed = search.job.options.seed};
  Concretiser concretiser(suite.model, suite.seed);
  for (const std::vector<Move>& moves : paths) {
    if (std::optional<Test> test = concretiser.test_along(moves)) suite.tests.push_back(std::move(*test));
  }
  if (suite.tests.size() < leaves.size()) {
    watcher.tell(fmt::format("warning: only {} of {} leaves have a trace", grouped(suite.tests.size()),
                             grouped(leaves.size())));
  }
  return suite;
}

}  // namespace trawl::testing
