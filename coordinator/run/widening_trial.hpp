#pragma once

#include "common/search/checkpoint.hpp"
#include "common/search/job.hpp"
#include "coordinator/run/plan.hpp"

namespace trawl {

/// A check of a program whose counters may never stop takes up to three searches: a short exact one, a short
/// one with widened counters, and an exact one without limit. A job's own limit tells which it is, so a
/// resumed run needs no further record. If the widened search runs out of time before it runs out of nodes,
/// it and the exact one take ever longer turns, so that the verdict does not depend on the speed of the
/// machine.
class WideningTrial {
 public:
  [[nodiscard]] Job job_for(const Plan& plan, const Request& request) const;

  /// How long the job may run; 0 if there is no limit.
  [[nodiscard]] double seconds_for(const Plan& plan, const Job& job) const;

  /// Whether the search is not worth judging, and the next one is due.
  bool cut_short(const Plan& plan, const Job& job, const Checkpoint& last, bool outgrown);
  /// For a search that left the verdict open: whether it was widened, so that the exact one is due.
  bool gives_up(const Plan& plan, const Job& job, const Checkpoint& last);

 private:
  enum class Stage : std::uint8_t { brief, widened, exact };
  static Stage stage_of(const Plan& plan, const Job& job);

  Stage next_ = Stage::brief;
  /// How often in a row the widened search has run out of time.
  int turns_ = 0;
};

}  // namespace trawl
