#pragma once

#include "common/model/model.hpp"
#include "worker/trace/trace.hpp"

namespace trawl {

struct Following {
  /// The guide has no inputs: the solver is to find them.
  bool solves_inputs = false;
  /// If not empty, the transition that stands in the guide for each of the model's.
  std::vector<TransitionId> aliases;
  /// How many steps one machine may take after the guide's end to reach the target.
  std::uint32_t extra_steps = 0;
};

struct Followed {
  bool arrived = false;
  /// If it did not arrive: the longest part of the guide that could be taken, with no target.
  Trace trace;
};

/// Finds an execution of `model` that fires the transitions of `guide` and shows its target. A move of the
/// guide may take several steps, and its `choice` is only tried first. Unless inputs are solved, the result
/// is exact: it has a move for each step, and `Executor::take` takes each.
Followed follow(const Model& model, const Trace& guide, const Following& following = {});

}  // namespace trawl
