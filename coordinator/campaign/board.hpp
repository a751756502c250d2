#pragma once

#include <memory>
#include <set>

#include "coordinator/campaign/checklist.hpp"
#include "coordinator/campaign/ledger.hpp"

namespace trawl::campaign {

/// One search or replay, for one check or for invariants that share it.
struct Task {
  enum class Kind : std::uint8_t { retry, round, shorten, exhaust };
  Kind kind = Kind::round;
  std::vector<const Check*> checks;
  std::uint32_t round = 0;
  /// Zero: until it ends.
  double seconds = 0;

  /// "round 3", "shortening" and so on.
  [[nodiscard]] std::string activity() const;
};

/// All that is known of a campaign at one moment.
struct Board {
  std::filesystem::path folder;
  std::shared_ptr<const Checklist> list;
  /// Has every check of the list.
  Ledger ledger;
  /// Checks that the user has stopped.
  std::set<std::string> held;
  std::optional<Task> task;
  std::uint64_t task_states = 0;
  bool paused = false;
  /// What is wrong with the files as they are now. The list is then the last good one.
  std::string error;
  double seconds = 0;

  [[nodiscard]] const Standing& operator[](const Check& check) const { return ledger.at(check.name); }
  [[nodiscard]] Ledger standings_in(const Task& some) const;
  [[nodiscard]] std::size_t count(Verdict verdict) const;
  [[nodiscard]] Verdict verdict() const;
  /// From 1, with the exhaustive search after the last round; 0 for an old counterexample, or before any
  /// round.
  [[nodiscard]] std::uint32_t round_of(const Check& check) const;
  /// Where the check's latest counterexample is kept, if it ever had one.
  [[nodiscard]] std::filesystem::path trace_path(const Check& check) const;
};

/// The seconds that each kind of task has had.
using Effort = std::map<Task::Kind, double>;

/// Empty when nothing is left to do.
std::optional<Task> next_task(const Board& board, Effort effort);

}  // namespace trawl::campaign
