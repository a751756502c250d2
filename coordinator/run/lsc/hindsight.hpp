#pragma once

#include <functional>

#include "coordinator/import/lsc/charts.hpp"
#include "worker/trace/executor.hpp"

namespace trawl::lsc {

// The search of `check` judges each super-step alone. If it finds no violation, every sequence of inputs has
// a legal path. But what it does find may be due to a choice in an earlier super-step, which `simulate` would
// take back. These functions tell the two cases apart.

/// Whether the inputs of `trace` are shown to have no legal path at all. It is an exact trace to a violation,
/// in a model that was imported from `charts`.
bool is_unavoidable(const Model& model, const Charts& charts, const Trace& trace);

struct Hindsight {
  /// As `--events` takes them: inputs that have no legal path, or that can lead to `error`. Empty if none.
  std::string inputs;
  std::optional<Site> error;
  /// If not empty, why there may be such inputs though none were found.
  std::string doubt;
};

/// Tries every sequence of inputs, shortest first, on the set of all states that it can leave the charts in.
Hindsight try_every_sequence(const Sources& sources, const Charts& charts,
                             const std::function<bool()>& must_stop);

}  // namespace trawl::lsc
