#pragma once

#include <span>
#include <vector>

#include "common/term/value.hpp"
#include "worker/solver/clock_reads.hpp"

namespace trawl {

/// For each clock, what it can still be compared with before it is next reset, by the locations of the
/// machines that use it.
///
/// A value of a clock is as good as a greater one for a guard `x <= c`, but not for the absence of any step.
/// So where the model reports deadlocks, each comparison counts as a lower and an upper bound at once.
class ClockBounds {
 public:
  struct ByLocation {
    std::uint32_t control_cell;
    std::vector<Horizon> horizons;
  };
  struct Entry {
    /// In the CellMap.
    std::uint32_t cell;
    bool integer;
    Horizon anywhere;
    std::vector<ByLocation> by_machine;

    /// `cells` are those of a node.
    [[nodiscard]] Horizon at(std::span<const Value> cells) const;
  };

  explicit ClockBounds(const Model& model);

  /// Empty if time never passes.
  [[nodiscard]] const std::vector<Entry>& clocks() const { return clocks_; }
  /// Whether every delay is an integer.
  [[nodiscard]] bool discrete() const { return discrete_; }
  /// Whether the lower and the upper bound of some clock differ anywhere.
  [[nodiscard]] bool one_sided() const;

 private:
  std::vector<Entry> clocks_;
  bool discrete_ = true;
};

}  // namespace trawl
