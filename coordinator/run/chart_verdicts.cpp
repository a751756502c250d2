#include "coordinator/run/chart_verdicts.hpp"

#include "coordinator/run/lsc/hindsight.hpp"
#include "coordinator/run/stopwatch.hpp"
#include "coordinator/run/trace_record.hpp"

namespace trawl {
namespace {

bool is_avoidable(const Model& imported, const lsc::Charts& charts, const Discovery& violation) {
  if (violation.kind != "assertion") return false;
  const TraceRecord record = read_trace(violation.trace);
  const Model model = prepare_origin(imported, record.origin);
  return !lsc::is_unavoidable(model, charts, follow_record(model, record, false).trace);
}

void decide_anew(const Model& model, const lsc::Charts& charts, const Session& session,
                 SearchReport& report) {
  const Stopwatch stopwatch;
  const double seconds = session.resources.budget.seconds;
  const lsc::Hindsight found = lsc::try_every_sequence(model.sources, charts, [&] {
    return session.watcher->wants_stop() || (seconds > 0 && stopwatch.seconds() > seconds);
  });
  if (found.error) {
    report.violations.push_back({"runtime", found.error->message + " after the inputs '" + found.inputs + "'",
                                 model.sources.where(found.error->position)});
  } else if (!found.inputs.empty()) {
    report.violations.push_back({"assertion", "the inputs '" + found.inputs + "' have no legal path"});
  } else {
    report.reasons.clear();
    if (!found.doubt.empty())
      report.reasons.push_back("the violation found may depend on an earlier choice, and " + found.doubt);
    if (!model.agenda.caveat.empty()) report.reasons.push_back(model.agenda.caveat);
    report.verdict = report.reasons.empty() ? Verdict::holds : Verdict::unknown;
  }
}

}  // namespace

void judge_charts(const EndedSearch& search, const Session& session, SearchReport& report) {
  const Model& model = search.plan.model;
  if (model.language != "lsc" || report.property != "safety" || report.violations.empty()) return;
  Sources sources = model.sources;
  const auto file = sources.open(search.import.path);
  if (!file) return;
  const lsc::Charts charts = lsc::parse_charts(sources, *file, search.import.defines);
  std::vector<Discovery> unavoidable;
  for (Discovery& violation : report.violations) {
    if (is_avoidable(model, charts, violation)) {
      report.observations.insert(report.observations.begin(),
                                 {"a violation after an unlucky choice", 1, std::move(violation)});
    } else {
      unavoidable.push_back(std::move(violation));
    }
  }
  report.violations = std::move(unavoidable);
  if (report.violations.empty()) decide_anew(model, charts, session, report);
}

}  // namespace trawl
