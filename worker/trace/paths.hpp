#pragma once

#include <array>
#include <optional>

#include "worker/trace/executor.hpp"

namespace trawl {

/// One way through a model, from its initialisation to where it stops.
struct Path {
  enum class Ending : std::uint8_t {
    clean,     ///< Nothing more can happen.
    fault,     ///< Its last step reports `site`.
    cycle,     ///< It is back in an earlier state, or its next step loops for ever.
    too_long,  ///< It was given up at a limit.
  };
  Ending ending = Ending::clean;
  SiteId site = none<SiteId>;
  /// Which outcome each step takes.
  std::vector<std::uint32_t> choices;
};

struct PathLimits {
  /// Stop after this many clean paths.
  std::uint64_t wanted = UINT64_MAX;
  /// How many paths of each ending to keep. The rest are only counted.
  std::uint64_t kept = 20;
  /// The most steps in a row from states that are busy.
  std::uint64_t busy_steps = 10'000;
  /// The most steps to compute in all.
  std::uint64_t work = 1'000'000;
};

struct Paths {
  /// By ending. They stop at UINT64_MAX.
  using Counts = std::array<std::uint64_t, 4>;
  Counts counts{};
  /// In the order in which they were found.
  std::vector<Path> kept;
  /// `PathLimits::work` ran out, or the solver left a question open.
  bool cut = false;
  /// The key of an `outgrown` site that was reached, which ends the walk.
  std::optional<std::uint32_t> outgrown;

  [[nodiscard]] std::uint64_t count(Path::Ending ending) const {
    return counts[static_cast<std::size_t>(ending)];
  }
};

/// The site that ended an outcome which faulted.
SiteId fault_of(const Outcome& outcome);

/// Walks the paths of a model depth first, with unknowns left symbolic. Outcomes with the same events and
/// the same result are one. A state that is met again adds the counts that it had, so counting takes time
/// in proportion to the states, and not to the paths.
Paths walk_paths(const Model& model, ExprId busy, const PathLimits& limits);

/// Takes the steps of `path` again. The executor's model is the one that was walked. Between steps, a long
/// path condition is simplified as the executor's `Merge` says, which renames the symbols.
void retrace(Executor& executor, const Path& path, const Executor::Visitor& visit);

}  // namespace trawl
