#include "coordinator/run/judge.hpp"

#include <fmt/core.h>

#include "common/search/counters.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/import/doubts.hpp"
#include "coordinator/import/statechart/marks.hpp"
#include "coordinator/run/chart_verdicts.hpp"
#include "coordinator/run/discoverer.hpp"
#include "coordinator/run/possibilities.hpp"
#include "worker/search/stored_nodes.hpp"
#include "worker/search/swarm.hpp"

namespace trawl {
namespace {

constexpr std::string_view open_prefix = "open.";

std::uint64_t observed_count(const Results& results, PredicateId predicate) {
  return count_of(results.counters, fmt::format("observed.{}", index_of(predicate)));
}

/// Whether the cut that an "open." counter names is one that an option makes.
bool is_requested_cut(std::string_view cut) {
  return cut == "the depth limit" || cut == "avoided nodes" || cut == "the width limit" ||
         cut == "steps that leave the stored graph";
}

std::string reason_for(const EndedSearch& search, const Session& session) {
  const Request& request = search.run.record().request;
  if (swarm_of(search.start.job.options) != nullptr && search.last.ending != Ending::found) {
    const auto share = estimated_coverage(search.last.results);
    return "no violation in searches that prune at random" +
           (share
                ? fmt::format(", which saw an estimated {:.2g}% of the states", std::min(*share * 100, 99.0))
                : "");
  }
  switch (search.last.ending) {
    case Ending::exhausted: return "";
    case Ending::limit:
      return request.route.waypoints.empty()
                 ? "stopped at the limit on steps or states"
                 : "Hit-or-Jump ran out of trials, so whether there is such a path is unknown";
    case Ending::found:
      if (request.checks() && std::ranges::any_of(search.last.results.witnesses, [](const auto& entry) {
            return entry.first.is_violation();
          })) {
        return "stopped at what looked like a violation";
      }
      return "stopped on finding what was sought";
    default: return session.watcher->wants_stop() ? "interrupted" : "out of time";
  }
}

void assess_completeness(const EndedSearch& search, const Session& session, SearchReport& report) {
  if (std::string reason = reason_for(search, session); !reason.empty()) report.reasons.push_back(reason);
  report.did_as_asked = !search.last.resumable();
  for (const std::string& cut : cuts_of(search.last.results)) {
    const std::uint64_t count = search.last.results.counters.at(std::string(open_prefix) + cut);
    report.reasons.push_back(fmt::format("{} ({})", cut, counted(count, "time")));
    report.did_as_asked &= is_requested_cut(cut);
  }
  for (std::string& omission : omissions_of(search.plan.model, search.last.results))
    report.reasons.push_back(std::move(omission));
  report.complete = report.reasons.empty();
}

AlternativesReport alternatives_of(const EndedSearch& search) {
  constexpr std::string_view violated = "alternatives.violated.";
  AlternativesReport report{search.plan.model.agenda.alternatives};
  for (const auto& [name, count] : search.last.results.counters) {
    if (name == "alternatives.begun") report.begun = count;
    if (name.starts_with(violated)) report.violated.push_back(std::stoull(name.substr(violated.size())));
  }
  std::ranges::sort(report.violated);
  return report;
}

void add_violations(const EndedSearch& search, Discoverer& discoverer, SearchReport& report) {
  const Request& request = search.run.record().request;
  std::multimap<std::uint64_t, Subject> by_rank;
  for (const auto& [subject, witness] : search.last.results.witnesses) {
    if (subject.kind == Subject::Kind::obligation && search.plan.analyses.doubts.contains(subject.id)) {
      report.reasons.push_back(search.plan.analyses.doubts.at(subject.id));
    } else if (subject.is_violation()) {
      by_rank.emplace(witness.rank, subject);
    }
  }
  for (const auto& [rank, subject] : by_rank) {
    if (!request.checks()) {
      Discovery noted = discoverer.note(subject);
      const auto same = [&](const Discovery& other) {
        return other.where == noted.where && other.message == noted.message;
      };
      if (std::ranges::none_of(report.violations, same)) report.violations.push_back(std::move(noted));
    } else if (auto confirmed = discoverer.confirm(subject, report.reasons)) {
      report.violations.push_back(std::move(*confirmed));
      if (!request.keep_going) return;
    }
  }
}

void add_observations(const EndedSearch& search, Discoverer& discoverer, SearchReport& report) {
  const Results& results = search.last.results;
  for (const PredicateId predicate : search.plan.observed) {
    Observation seen{search.plan.model.predicates[predicate].text, observed_count(results, predicate)};
    const Subject subject{Subject::Kind::predicate, index_of(predicate)};
    if (results.witnesses.contains(subject)) seen.example = discoverer.confirm(subject, report.reasons);
    report.observations.push_back(std::move(seen));
  }
  if (!search.run.record().request.reach.empty() && !report.observations.back().example) {
    report.did_as_asked &= report.complete && report.observations.back().states == 0;
  }
}

void add_route(const EndedSearch& search, Discoverer& discoverer, SearchReport& report) {
  if (search.plan.analyses.milestones.empty()) return;
  const Subject subject{Subject::Kind::milestones};
  if (search.last.results.witnesses.contains(subject))
    report.route = discoverer.confirm(subject, report.reasons);
  report.did_as_asked = report.route.has_value();
}

Coverage coverage_of(const EndedSearch& search, const Session& session, StoredNodes& nodes, bool complete) {
  const CoverageScope scope = coverage_scope(search.plan.model, search.run.record().request);
  const auto& fired = search.last.results.fired;
  Coverage coverage = transition_coverage(search.plan.model, scope, fired);
  // A claim cuts off the runs that it has no interest in.
  coverage.exact = complete && search.plan.goal.kind != Goal::Kind::property;
  if (session.coverage || statechart::is_statechart(search.plan.model))
    coverage.states = state_coverage(search.start.job, scope, fired, nodes);
  return coverage;
}

}  // namespace

std::vector<std::uint32_t> outgrown_keys(const Model& model, const Results& results) {
  std::vector<std::uint32_t> keys;
  for (const auto& [subject, witness] : results.witnesses) {
    if (subject.kind != Subject::Kind::site || subject.id >= model.sites.size()) continue;
    const Site& site = model.sites[SiteId{subject.id}];
    if (site.kind == SiteKind::outgrown && std::ranges::count(keys, site.key) == 0) keys.push_back(site.key);
  }
  return keys;
}

std::vector<std::string> cuts_of(const Results& results) {
  std::vector<std::string> cuts;
  for (const auto& [name, count] : results.counters) {
    if (count > 0 && name.starts_with(open_prefix)) cuts.push_back(name.substr(open_prefix.size()));
  }
  return cuts;
}

std::vector<std::string> omissions_of(const Model& model, const Results& results) {
  std::vector<std::string> omissions;
  if (!model.agenda.caveat.empty()) omissions.push_back(model.agenda.caveat);
  for (const auto& [doubt, reason] : doubts_of(model)) {
    if (observed_count(results, doubt) > 0) omissions.push_back(reason);
  }
  return omissions;
}

SearchReport judge(const EndedSearch& search, const Session& session) {
  const Request& request = search.run.record().request;
  StoredNodes nodes(search.start.folder, search.start.job, search.last.segments);
  Discoverer discoverer(search, session, nodes);
  SearchReport report{.property = search.property};
  assess_completeness(search, session, report);
  add_violations(search, discoverer, report);
  if (!report.violations.empty()) {
    report.verdict = Verdict::violated;
    if (search.last.ending == Ending::found && request.checks()) report.reasons = {"stopped at a violation"};
  } else if (report.reasons.empty()) {
    report.verdict = Verdict::holds;
    for (const PredicateId premise : search.plan.premises) {
      if (observed_count(search.last.results, premise) > 0) continue;
      report.vacuous.push_back(search.plan.model.predicates[premise].text);
    }
  }
  add_observations(search, discoverer, report);
  add_route(search, discoverer, report);
  if (request.checks()) {
    judge_possibility(search.plan, report);
    judge_charts(search, session, report);
  }
  if (search.plan.model.agenda.alternatives > 0) report.alternatives = alternatives_of(search);
  const bool first_of_its_model = search.number == 0 || search.import.part != request.import.part;
  if (first_of_its_model && (session.coverage || request.until_covered || !request.checks() ||
                             statechart::is_statechart(search.plan.model))) {
    report.coverage = coverage_of(search, session, nodes, report.complete);
    if (request.until_covered && !report.coverage->transitions.gaps.empty()) {
      report.did_as_asked &= report.complete;
    }
  }
  if (first_of_its_model) report.free_choices = statechart::free_choices_of(search.plan.model);
  report.assumptions = statechart::assumptions_of(search.plan.model);
  report.last = search.last;
  report.last.results.witnesses.clear();
  std::erase_if(report.last.results.counters,
                [](const auto& entry) { return entry.first.starts_with("alternatives."); });
  return report;
}

}  // namespace trawl
