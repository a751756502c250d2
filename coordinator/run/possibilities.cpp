#include "coordinator/run/possibilities.hpp"

#include "coordinator/import/possibility.hpp"
#include "coordinator/import/reservations.hpp"

namespace trawl {
namespace {

/// What the model's own statements report does not rest on a guess about a scenario.
void doubt_guessed_run(const Model& model, SearchReport& report) {
  const std::optional<std::string> guess = guess_in(model);
  const auto is_sure = [](const Discovery& found) {
    return found.kind == "assertion" || found.kind == "runtime";
  };
  if (!guess || report.violations.empty() || std::ranges::any_of(report.violations, is_sure)) return;
  report.observations.push_back({"a run that may show it", 1, report.violations.front()});
  report.violations.clear();
  report.reasons = {*guess};
  report.verdict = Verdict::unknown;
}

}  // namespace

void judge_possibility(const Plan& plan, SearchReport& report) {
  doubt_guessed_run(plan.model, report);
  if (!is_possibility(report.property)) return;
  const Model& model = plan.model;
  const Property& property = model.properties[plan.goal.property];
  const auto match = std::ranges::find(report.violations, "match", &Discovery::kind);
  if (match != report.violations.end()) {
    report.observations.push_back({"a run that shows it", 1, *match});
    report.violations.clear();
    report.reasons.clear();
    if (!model.agenda.caveat.empty()) report.reasons.push_back(model.agenda.caveat);
    report.verdict = report.reasons.empty() ? Verdict::holds : Verdict::unknown;
  } else if (report.verdict == Verdict::holds) {
    report.verdict = Verdict::violated;
    const bool timing = property.name.starts_with("timing:");
    report.violations.push_back(
        {"impossible", timing ? "no complete run meets the time constraint" : "no run matches the scenario",
         model.sources.where(property.position)});
  }
}

}  // namespace trawl
