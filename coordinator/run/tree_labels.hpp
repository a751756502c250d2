#pragma once

#include "coordinator/run/run_tree.hpp"
#include "worker/trace/executor.hpp"

namespace trawl {

/// A context that keeps its whole path, with the names of its unknowns.
struct NamedContext {
  Context context;
  std::map<std::uint32_t, std::string> names;
};

/// Writes into `node` what the step from `before` to `outcome` did, and returns where it leads.
NamedContext label_step(Executor& executor, const NamedContext& before, Outcome outcome, TreeNode& node);

}  // namespace trawl
