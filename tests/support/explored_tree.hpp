#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "common/node/merge.hpp"
#include "coordinator/import/import.hpp"

namespace trawl::testing {

/// Imports `text` as if it were the file `options.path`.
Model import_text(const std::string& text, const ImportOptions& options);

/// What the evaluator finds, breadth first.
struct ExploredTree {
  std::vector<std::size_t> per_depth;
  /// For each predicate, the nodes at each depth that can satisfy it.
  std::vector<std::vector<std::size_t>> satisfying;
  std::size_t fired = 0;
  /// The messages of the sites reported, but for deadlocks and `outgrown` ones.
  std::set<std::string> findings;
  bool deadlock = false;
  std::set<std::uint32_t> outgrown;
};

/// With `Merge::subsume`, a node that an earlier one covers is left out.
ExploredTree explore_tree(const Model& model, std::size_t depth, Merge merge = Merge::none);

/// Imports again for as long as the model outgrows its cells.
ExploredTree explore_text(const std::string& text, ImportOptions options, std::size_t depth,
                          Merge merge = Merge::none);

}  // namespace trawl::testing
