#pragma once

#include "coordinator/run/report.hpp"
#include "coordinator/run/widening_trial.hpp"

namespace trawl {

/// Picks the searches that decide one property. The first is nearly always the last, but there are four
/// reasons for another:
/// - pruned rounds have shown the model to be small, so an exhaustive search follows them;
/// - a widened search is due, or the exact one after it: see `WideningTrial`;
/// - an abridged search found what does not replay, so the next is not abridged;
/// - a symbolic search stopped at a violation that no run confirms, so the next goes on past it.
class Tactics {
 public:
  /// `request` must outlive it.
  explicit Tactics(const Request& request) : request_(request), pruned_(request.prunes()) {}

  /// Whether the next search may have `Goal::abridge`: nothing but a verdict is asked for.
  [[nodiscard]] bool abridges(const Plan& plan) const;

  /// `room` is `ImportOptions::outgrown` of the plan's model.
  [[nodiscard]] Job job_for(const Plan& plan, const std::vector<std::uint32_t>& room) const;
  /// How long the job may run; 0 if there is no limit.
  [[nodiscard]] double seconds_for(const Plan& plan, const Job& job) const {
    return widening_.seconds_for(plan, job);
  }

  /// Whether a search is not worth judging, and the next is due. `stopping`: the run has no time for one.
  bool discards(const Plan& plan, const Job& job, const Checkpoint& last, bool outgrown, bool stopping);
  /// Whether another search may settle what `report` leaves open.
  bool tries_again(const Plan& plan, const Job& job, const SearchReport& report);

 private:
  const Request& request_;
  bool pruned_;
  bool abridged_in_vain_ = false;
  WideningTrial widening_;
  /// If not zero, the search passes its findings, and stores this many nodes: the graph may be endless.
  std::uint64_t nodes_past_findings_ = 0;
};

}  // namespace trawl
