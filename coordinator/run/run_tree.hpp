#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "worker/trace/trace.hpp"

namespace trawl {

class StoredRun;

/// The most stored nodes that a tree is made from, and the most nodes that it may have.
inline constexpr std::uint64_t max_tree_source = 1'000'000;
inline constexpr std::uint64_t max_tree_nodes = 100'000;

/// An execution context, in the author's terms. An unknown is named by the variable that first held it:
/// "x#2".
struct TreeNode {
  /// Why the tree goes no further here.
  struct Cut {
    /// "merge", "depth", "width", "avoid", "fault", "stop", "filter" or "export".
    std::string filter;
    std::string reason;
    /// For a merge, the node that stands for this one, if the tree has it.
    std::optional<std::size_t> into;
  };

  std::optional<std::size_t> parent;
  std::uint64_t depth = 0;
  /// What the step from the parent did: "Desk.take", "order?quantity#0", "stock = 10 - quantity#0".
  std::vector<std::string> fired;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> changes;
  /// The formulas that the step added to the path condition.
  std::vector<std::string> guards;
  std::vector<std::string> path_condition;
  std::vector<std::string> states;
  /// Errors of the step, and a deadlock of the node.
  std::vector<std::string> findings;
  /// The conditions of `--observe` and `--reach` that can hold here.
  std::vector<std::string> marks;
  std::optional<Cut> cut;
  /// The step from the parent, without inputs.
  Move move;
};

struct RunTree {
  std::string model;
  std::string run;
  /// Breadth first. Nodes refer to each other by their places here.
  std::vector<TreeNode> nodes;
  /// What a reader should know of the whole.
  std::vector<std::string> notes;
};

/// Executes the run's first search again along its stored nodes, until the tree has `limit` nodes. Throws
/// InputError.
RunTree tree_of(const StoredRun& run, std::size_t limit);

}  // namespace trawl
