#include "coordinator/run/tactics.hpp"

#include "worker/search/swarm.hpp"
#include "worker/solver/coarse_zones.hpp"

namespace trawl {
namespace {

/// A collision at a narrow point can make a vast model look small, so `--quick` bounds its exhaustive search.
constexpr std::uint64_t small_model_nodes = 10'000'000;
constexpr std::uint64_t least_nodes_past_findings = 20'000;

bool stopped_at_violation(const SearchOptions& options, const Checkpoint& last) {
  const bool sought_more =
      !options.until_covered.empty() || std::ranges::count(options.filters, "reach", &FilterSpec::name) > 0;
  return options.stop_at_violation && !sought_more && last.ending == Ending::found;
}

}  // namespace

bool Tactics::abridges(const Plan& plan) const {
  return !abridged_in_vain_ && plan.options.probe && plan.options.until_covered.empty() &&
         plan.model.predicates.size() == plan.premises.size() && plan.model.agenda.caveat.empty();
}

Job Tactics::job_for(const Plan& plan, const std::vector<std::uint32_t>& room) const {
  Job job = widening_.job_for(plan, request_);
  try_coarse_zones(job.model, plan.options.merge, room);
  SearchOptions& options = job.options;
  if (pruned_) {
    use_swarm(options, request_.first_round, request_.last_round);
  } else if (request_.prunes()) {
    options.max_nodes = small_model_nodes;
  }
  if (nodes_past_findings_ > 0) {
    options.stop_at_violation = options.probe = false;
    options.max_nodes = std::min(options.max_nodes, nodes_past_findings_);
  }
  return job;
}

bool Tactics::discards(const Plan& plan, const Job& job, const Checkpoint& last, bool outgrown,
                       bool stopping) {
  if (request_.first_round < request_.last_round && last.ending == Ending::limit &&
      looks_small(last.results)) {
    pruned_ = false;
    return true;
  }
  return !(last.resumable() && stopping) && widening_.cut_short(plan, job, last, outgrown);
}

bool Tactics::tries_again(const Plan& plan, const Job& job, const SearchReport& report) {
  if (report.verdict != Verdict::unknown) return false;
  if (widening_.gives_up(plan, job, report.last)) return true;
  // A cycle can also turn up once the graph is whole.
  if (is_abridged(job.model) &&
      (report.last.ending == Ending::found || report.last.ending == Ending::exhausted)) {
    abridged_in_vain_ = true;
    return true;
  }
  if (pruned_ || !stopped_at_violation(job.options, report.last)) return false;
  nodes_past_findings_ = std::max(100 * report.last.results.states, least_nodes_past_findings);
  return true;
}

}  // namespace trawl
