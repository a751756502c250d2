#include "coordinator/cli/run_command.hpp"

#include <fmt/core.h>

#include "coordinator/cli/shared_options.hpp"
#include "coordinator/cli/terminal_watcher.hpp"
#include "coordinator/export/output_file.hpp"
#include "coordinator/export/reports.hpp"

namespace trawl {
namespace {

ExitStatus exit_status(const RunReport& report) {
  if (!report.request.checks())
    return report.searches[0].did_as_asked ? ExitStatus::done : ExitStatus::unknown;
  switch (report.verdict()) {
    case Verdict::holds: return ExitStatus::done;
    case Verdict::violated: return ExitStatus::violated;
    default: return ExitStatus::unknown;
  }
}

/// The parts of an architecture each have their own coverage.
std::optional<Coverage> lines_of_all(const RunReport& report) {
  std::optional<Coverage> all;
  for (const SearchReport& search : report.searches) {
    if (!search.coverage) continue;
    if (!all) all = Coverage{.exact = true};
    all->exact &= search.coverage->exact || (search.quick && search.verdict != Verdict::violated);
    for (const auto& [file, lines] : search.coverage->lines) {
      for (const auto& [line, count] : lines)
        all->lines[file][line] = std::max(all->lines[file][line], count);
    }
  }
  return all;
}

}  // namespace

void RunCommand::declare_run(Options& options) {
  declare_resources(options, resources_);
  options.group("Output");
  declare_json(options, json_);
  options.flag("--coverage", "List every transition and state that was never reached", coverage_);
  options.text({"--lcov", "FILE", "Write the coverage of source lines in LCOV format"}, lcov_);
}

ExitStatus RunCommand::run() {
  if (!lcov_.empty()) require_writable(lcov_);
  TerminalWatcher watcher;
  const RunReport report = drive({.resources = resources_,
                                  .watcher = &watcher,
                                  .coverage = coverage_ || !lcov_.empty(),
                                  .narrate = !json_});
  watcher.clear_line();
  fmt::print("{}", json_ ? report_json(report) : report_text(report, coverage_));
  if (json_ && report.resumable()) watcher.tell(resume_hint(report));
  if (const auto coverage = lines_of_all(report); coverage && !lcov_.empty()) {
    write_output(lcov_, lcov_text(*coverage));
    if (!coverage->exact) watcher.tell("warning: lines that " + lcov_ + " shows as missed may be reachable");
  }
  return exit_status(report);
}

}  // namespace trawl
