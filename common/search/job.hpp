#pragma once

#include <optional>
#include <string>

#include "common/model/model.hpp"
#include "common/search/checkpoint.hpp"
#include "common/search/options.hpp"

namespace trawl {

/// One search: a prepared model and what to do with it.
struct Job {
  Model model;
  SearchOptions options;
};

/// What one start of a search may spend. A resumed search may have other budgets.
struct Budget {
  /// Bytes for each worker. Zero: its share of what its machine or control group has.
  std::uint64_t memory = 0;
  /// Zero: no limit.
  double seconds = 0;
  double checkpoint_seconds = 60;
  /// Off: the evaluator runs concrete models too.
  bool native = true;
};

/// All that a worker needs to take part in a search.
struct Start {
  /// The search's folder; absolute.
  std::string folder;
  Job job;
  std::optional<Checkpoint> from;
  Budget budget;
};

}  // namespace trawl
