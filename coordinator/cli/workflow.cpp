#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "common/errors.hpp"
#include "common/source/files.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/cli/terminal_watcher.hpp"
#include "coordinator/cli/verdict_status.hpp"
#include "coordinator/export/json.hpp"
#include "coordinator/export/reports.hpp"
#include "coordinator/export/tests/formats.hpp"
#include "coordinator/workflow/workflow.hpp"

namespace trawl {
namespace {

using workflow::WorkflowReport;

bool has_goals(const WorkflowReport& report) { return report.suite && !report.suite->goals.empty(); }

std::string workflow_text(const WorkflowReport& report) {
  std::string text;
  if (report.exploration) text += report_text(*report.exploration, false);
  if (has_goals(report)) text += testing::suite_text(*report.suite, "");
  if (report.verdicts) text += verdict_text(*report.verdicts);
  for (const std::string& path : report.outputs) text += "Wrote " + path + '\n';
  return text;
}

/// The keys of the command that the objective maps to, and two more.
std::string workflow_json(const WorkflowReport& report) {
  Json json = Json::object();
  if (has_goals(report)) json.update(Json::parse(testing::suite_json(*report.suite, {}, {})));
  if (report.exploration) json.update(Json::parse(report_json(*report.exploration)));
  if (report.verdicts) json.update(Json::parse(verdict_json(*report.verdicts)));
  json.erase("tests");
  json.erase("files");
  json.update({{"command", "run"}, {"outputs", report.outputs}, {"notes", report.notes}});
  return json_text(json);
}

class RunWorkflow final : public Command {
 public:
  void declare(Options& options) override {
    options.text({"WORKFLOW", "", "A .sew file of DIVERSITY or SPTG"}, path_, Options::Times::required);
    declare_seed(options, seed_);
    declare_resources(options, resources_);
    options.group("Output");
    declare_json(options, json_);
  }

  ExitStatus run() override {
    const std::string extension = extension_of(path_);
    for (const Language& language : languages()) {
      if (std::ranges::count(language.extensions, extension) > 0)
        throw InputError(path_ + ": error: run takes a workflow (.sew); for a model, use check or simulate");
    }
    TerminalWatcher watcher;
    const WorkflowReport report =
        workflow::run_workflow(path_, {.resources = resources_, .watcher = &watcher}, seed_);
    watcher.clear_line();
    for (const std::string& note : report.notes) watcher.tell(note);
    if (report.verdicts) fmt::print(stderr, "{}", bad_log_text(*report.verdicts));
    fmt::print("{}", json_ ? workflow_json(report) : workflow_text(report));
    if (report.verdicts) return status_of(report.verdicts->verdict());
    return report.open ? ExitStatus::unknown : ExitStatus::done;
  }

 private:
  std::string path_;
  std::uint64_t seed_ = 0;
  Resources resources_;
  bool json_ = false;
};

}  // namespace

NamedCommand workflow_command() {
  return {"run", "Run a workflow of DIVERSITY or SPTG", std::make_unique<RunWorkflow>()};
}

}  // namespace trawl
