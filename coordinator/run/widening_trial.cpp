#include "coordinator/run/widening_trial.hpp"

#include <cmath>

#include "common/node/layout.hpp"
#include "common/reduce/input_classes.hpp"
#include "common/reduce/widening.hpp"

namespace trawl {
namespace {

constexpr std::uint64_t brief_nodes = 4'000'001;
constexpr std::uint64_t brief_symbolic_nodes = 4'001;
constexpr std::uint64_t widened_nodes = 40'001;
/// For searches whose few nodes keep the solver busy.
constexpr double brief_seconds = 3;
constexpr double widened_seconds = 15;
constexpr double growth_of_turns = 4;

/// Only a verdict on errors is asked for. Authors of the other languages bound their counters themselves.
bool wants_only_a_verdict(const Plan& plan, const Request& request) {
  const SearchOptions& options = plan.options;
  const bool about_errors = plan.goal.kind == Goal::Kind::safety || plan.goal.kind == Goal::Kind::assertions;
  return plan.model.language == "c" && about_errors && plan.goal.reduce && options.probe &&
         !request.prunes() && !request.reuse && options.merge == Merge::subsume && !options.ancestors_only &&
         options.max_nodes == unlimited && options.max_steps == unlimited && options.obligations.empty() &&
         options.until_covered.empty() && options.jump.milestones.empty() && plan.observed.empty();
}

}  // namespace

Job WideningTrial::job_for(const Plan& plan, const Request& request) const {
  Goal goal = plan.goal;
  goal.keep_depths |= next_ == Stage::widened;  // Partial order is for concrete nodes.
  Model model = plan.model;
  if (next_ != Stage::widened && wants_only_a_verdict(plan, request)) enumerate_inputs(model);
  Job job{prepare(std::move(model), goal), plan.options};
  if (next_ == Stage::widened) {
    widen_counters(job.model);
    job.options.max_nodes = widened_nodes;
  } else if (next_ == Stage::brief && wants_only_a_verdict(plan, request) && can_widen(plan.model) &&
             has_counters(job.model)) {
    job.options.max_nodes = node_format(job.model).symbolic() ? brief_symbolic_nodes : brief_nodes;
  }
  return job;
}

bool WideningTrial::cut_short(const Plan& plan, const Job& job, const Checkpoint& last, bool outgrown) {
  const Stage ended = stage_of(plan, job);
  // Widened values may need room that no run does.
  const bool in_vain =
      last.resumable() || last.ending == Ending::limit || (outgrown && ended == Stage::widened);
  if (ended == Stage::widened) turns_ = last.resumable() ? turns_ + 1 : 0;
  if (ended == Stage::exact ? turns_ == 0 || !last.resumable() : !in_vain) return false;
  next_ = ended == Stage::widened ? Stage::exact : Stage::widened;
  return true;
}

double WideningTrial::seconds_for(const Plan& plan, const Job& job) const {
  const Stage stage = stage_of(plan, job);
  if (stage == Stage::widened || turns_ > 0) return widened_seconds * std::pow(growth_of_turns, turns_);
  return stage == Stage::brief && job.options.max_nodes == brief_symbolic_nodes ? brief_seconds : 0;
}

bool WideningTrial::gives_up(const Plan& plan, const Job& job, const Checkpoint& last) {
  if (stage_of(plan, job) != Stage::widened || last.resumable()) return false;
  next_ = Stage::exact;
  return true;
}

WideningTrial::Stage WideningTrial::stage_of(const Plan& plan, const Job& job) {
  const std::uint64_t limit = plan.options.max_nodes == unlimited ? job.options.max_nodes : unlimited;
  if (limit == brief_nodes || limit == brief_symbolic_nodes) return Stage::brief;
  return limit == widened_nodes ? Stage::widened : Stage::exact;
}

}  // namespace trawl
