#include "coordinator/testing/generation/leaves.hpp"

#include <fmt/core.h>

#include "coordinator/export/words.hpp"
#include "coordinator/run/run_tree.hpp"
#include "coordinator/run/stored_search.hpp"
#include "coordinator/testing/generation/concretiser.hpp"

namespace trawl::testing {
namespace {

/// A node that was merged is a leaf. One whose step faults, or that the width leaves out, is no part of a
/// test.
std::vector<std::size_t> leaves_of(const RunTree& tree) {
  std::vector<bool> is_leaf;
  for (const TreeNode& node : tree.nodes) {
    is_leaf.push_back(!node.cut || (node.cut->filter != "fault" && node.cut->filter != "width"));
    if (is_leaf.back() && node.parent) is_leaf[*node.parent] = false;
  }
  std::vector<std::size_t> leaves;
  for (std::size_t place = 0; place < is_leaf.size(); ++place) {
    if (is_leaf[place]) leaves.push_back(place);
  }
  return leaves;
}

std::vector<Move> path_to(const RunTree& tree, std::size_t leaf) {
  std::vector<Move> moves;
  for (std::optional<std::size_t> at = leaf; at; at = tree.nodes[*at].parent)
    moves.push_back(tree.nodes[*at].move);
  std::ranges::reverse(moves);
  return moves;
}

}  // namespace

Suite suite_of_leaves(const StoredRun& run, Watcher& watcher) {
  const StoredSearch search(run);
  const RunTree tree = tree_of(run, max_tree_nodes);
  const std::vector<std::size_t> leaves = leaves_of(tree);
  Suite suite{.model = search.job.model,
              .interface = interface_of(search.job.model),
              .seed = search.job.options.seed};
  Concretiser concretiser(suite.model, suite.seed);
  for (const std::size_t leaf : std::span(leaves).first(std::min(leaves.size(), max_leaf_tests))) {
    if (std::optional<Test> test = concretiser.test_along(path_to(tree, leaf)))
      suite.tests.push_back(std::move(*test));
  }
  if (tree.nodes.size() >= max_tree_nodes) {
    watcher.tell(fmt::format("warning: the traces are those of the first {} nodes", grouped(max_tree_nodes)));
  }
  if (suite.tests.size() < leaves.size()) {
    watcher.tell(fmt::format("warning: only {} of {} leaves have a trace", grouped(suite.tests.size()),
                             grouped(leaves.size())));
  }
  return suite;
}

}  // namespace trawl::testing
