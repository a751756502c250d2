#include "coordinator/run/possibilities.hpp"

#include "coordinator/import/possibility.hpp"

namespace trawl {

void judge_possibility(const Plan& plan, SearchReport& report) {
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
