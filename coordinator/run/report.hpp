#pragma once

#include <algorithm>
#include <optional>

#include "coordinator/run/coverage.hpp"
#include "coordinator/run/request.hpp"

namespace trawl {

/// From best to worst.
enum class Verdict : std::uint8_t { holds, unknown, violated };

/// A violation, or a state that was sought.
struct Discovery {
  /// "assertion", "deadlock", "cycle", "claim", "runtime", "trace", "invariant", "bad-activity",
  /// "no-activity", "divergence" or "condition".
  std::string kind;
  std::string message;
  /// "file:line:column", or empty.
  std::string where;
  /// The trace file. Empty where `explore` only notes a violation.
  std::string trace;
  std::uint64_t steps = 0;
  /// The trace for a terminal, if the session asked for it.
  std::string narration;
};

struct Observation {
  std::string condition;
  std::uint64_t states = 0;
  std::optional<Discovery> example;
};

/// See `Agenda::alternatives`.
struct AlternativesReport {
  std::uint64_t total = 0;
  std::uint64_t begun = 0;
  /// In rising order.
  std::vector<std::uint64_t> violated;
};

/// What a search took over from an earlier run.
struct Reuse {
  std::string run;
  /// If not empty, why it took nothing.
  std::string afresh;
  std::uint64_t kept = 0;
  /// Kept nodes that were expanded again, since they run changed code.
  std::uint64_t retried = 0;
};

struct SearchReport {
  /// Empty for plain exploration.
  std::string property;
  Verdict verdict = Verdict::unknown;
  /// Why the search is not complete, or why what it found proves nothing.
  std::vector<std::string> reasons;
  /// It saw every behaviour.
  bool complete = false;
  /// Complete, or cut short only where the user asked for that.
  bool did_as_asked = false;
  /// Without its witnesses. A search that never began has an empty one.
  Checkpoint last;
  std::vector<Discovery> violations;
  std::vector<Observation> observations;
  /// The path that Hit-or-Jump found.
  std::optional<Discovery> route;
  /// Premises of the formula that were never true.
  std::vector<std::string> vacuous;
  /// Opaque conditions of statecharts, which the search took as true and as false.
  std::vector<std::string> free_choices;
  /// What a model that was made from statecharts takes for granted.
  std::vector<std::string> assumptions;
  std::optional<Coverage> coverage;
  std::optional<AlternativesReport> alternatives;
  std::optional<Reuse> reuse;
  /// The next search decides the same question in full, so only a violation counts.
  bool quick = false;

  [[nodiscard]] Verdict counted_verdict() const {
    return quick && verdict == Verdict::unknown ? Verdict::holds : verdict;
  }
};

struct RunReport {
  Request request;
  std::string store;
  std::string name;
  /// At least one; `explore` has exactly one.
  std::vector<SearchReport> searches;
  /// The states that were stored already, if the run was resumed.
  std::optional<std::uint64_t> resumed_from;
  double seconds = 0;

  [[nodiscard]] Verdict verdict() const {
    return std::ranges::max_element(searches, {}, &SearchReport::counted_verdict)->counted_verdict();
  }
  [[nodiscard]] bool resumable() const {
    return std::ranges::any_of(searches, [](const SearchReport& search) { return search.last.resumable(); });
  }
};

}  // namespace trawl
