#pragma once

#include <filesystem>
#include <map>

#include "coordinator/run/report.hpp"

namespace trawl::campaign {

struct Milestone {
  /// In UTC, as ISO 8601.
  std::string time;
  /// "broke", "mended", or "held" for a proof with no violation before it.
  std::string event;
  std::string detail;
};

/// How far one check has come.
struct Standing {
  std::string fingerprint;
  Verdict verdict = Verdict::unknown;
  /// The last round that was finished, or the one that found the violation.
  std::uint32_t round = 0;
  /// The verdict comes from the exhaustive search, or that search has begun.
  bool exhaustive = false;
  /// From the start of the campaign, or the edit, to the verdict or the latest search.
  double seconds = 0;
  double search_seconds = 0;
  std::string reason;
  std::vector<std::string> vacuous;

  /// Of the widest search so far. The estimate is a share of all states, or negative if there is none.
  std::uint64_t states = 0;
  double estimate = -1;
  std::uint64_t fired = 0;
  std::uint64_t transitions = 0;

  /// The model has changed, and an old counterexample waits to be tried on it.
  bool suspect = false;
  /// The model looks small enough to skip the other rounds.
  bool small = false;
  /// It gets searches of its own, as one that it shared went wrong.
  bool alone = false;
  /// The exhaustive search's stored run, the turns it has had, and whether it ended without a verdict.
  std::string run;
  std::uint32_t turns = 0;
  bool inconclusive = false;

  /// Its trace is a file's name in the campaign's folder.
  Discovery violation;
  std::uint64_t first_steps = 0;
  /// No shorter trace lies within this depth.
  std::uint64_t cleared_depth = 0;
  double shorten_seconds = 0;
  bool shortened = false;
  bool shortest = false;

  std::vector<Milestone> history;
  /// The run from before the latest edit, which the exhaustive search reuses. It is not saved.
  std::string former_run;
  /// Why its last search could not be made. It is not saved, so the next start tries again.
  std::string failure;

  [[nodiscard]] bool open() const { return verdict == Verdict::unknown && !inconclusive && failure.empty(); }
  /// Sets the verdict, and notes it in the history if it differs from the last.
  void settle(Verdict decided);
};

/// By the names of checks. Those that left the campaign stay, in case they return.
using Ledger = std::map<std::string, Standing>;

// The file has a whole ledger on its first line, and later standings on the others. These throw Failure.

/// Empty if there is no such file.
Ledger read_ledger(const std::filesystem::path& path);
void write_ledger(const std::filesystem::path& path, const Ledger& ledger);
void append_to_ledger(const std::filesystem::path& path, const Ledger& changes);

/// In a campaign's folder.
inline constexpr const char* ledger_file = "ledger.jsonl";

}  // namespace trawl::campaign
