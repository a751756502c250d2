#pragma once

#include "common/model/builder.hpp"
#include "coordinator/import/sequence/flow.hpp"

namespace trawl::sequence {

/// The clocks and guards of a diagram's time constraints. Clocks are only reset and compared with constants,
/// so zones keep the search finite.
class Stopwatches {
 public:
  Stopwatches(Builder& builder, const Diagram& diagram, const Flow& flow);

  /// What the constraints test and note when `occurrence` happens.
  StmtId at(Index occurrence) { return b_.sequence(effects_[occurrence]); }
  /// Zeroes the clocks that measure nothing just now, so that they keep no states apart.
  StmtId rest() { return b_.sequence(rests_); }
  /// False once it is too late for an event that must still happen.
  ExprId in_time() { return b_.all(deadlines_); }
  /// For each constraint that can apply: where it stands, and whether it has been tested and met.
  [[nodiscard]] const std::vector<std::pair<Position, VarId>>& met() const { return met_; }
  /// The clock that runs from the start; `none` if no constraint needs it.
  [[nodiscard]] VarId since_start() const { return since_start_; }

 private:
  VarId add_clock(Position position);
  void rest_unless(ExprId running, VarId clock);
  ExprId time(std::int64_t nanoseconds);
  ExprId not_late(VarId clock, const Timing& timing);
  StmtId test(VarId clock, const Timing& timing);
  void watch_instant(const Timing& timing);
  void watch_latest(const Timing& timing);
  void watch_rounds(const Timing& timing);

  Builder& b_;
  const Diagram& diagram_;
  const Flow& flow_;
  std::vector<std::vector<StmtId>> effects_;
  std::vector<StmtId> rests_;
  std::map<std::uint32_t, int> clocks_by_line_;
  std::vector<ExprId> deadlines_;
  std::vector<std::pair<Position, VarId>> met_;
  VarId since_start_ = none<VarId>;
};

}  // namespace trawl::sequence
