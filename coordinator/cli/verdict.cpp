#include "coordinator/testing/verdict.hpp"

#include <fmt/core.h>

#include "coordinator/cli/command.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/cli/verdict_status.hpp"
#include "coordinator/export/output_file.hpp"

namespace trawl {
namespace {

class JudgeLogs final : public Command {
 public:
  void declare(Options& options) override {
    options.group("Model");
    options.text({"MODEL", "", "The model's file; its extension picks the language"}, request_.import.path,
                 Options::Times::required);
    options.texts({"LOG", "", "Recorded traces, folders of them, or - for standard input"}, request_.logs);
    declare_reading(options, request_.import);
    declare_ports(options, request_.import);
    options.texts({"--component", "MACHINE", "The logs are of this machine alone; repeatable"},
                  request_.component);
    options.texts({"--hide", "PORT", "The logs leave out this port; repeatable"}, request_.hidden);
    options.texts({"--only", "PORT", "The logs leave out all other ports; repeatable"}, request_.observed);
    declare_logs(options);
    options.group("Resources");
    options.count({"--max-states", "N", "Follow at most N states between two events (default: 20000)"},
                  request_.most_states, 1, 100'000'000);
    options.add({"--time", "DURATION", "Leave a log undecided after this long"}, Options::Times::optional,
                [this](const std::string& text) { request_.seconds = parse_duration(text); });
    declare_placement(options, placement_);
    options.group("Output");
    declare_json(options, json_);
    options.text({"--junit", "FILE", "Write JUnit XML"}, junit_);
  }

  ExitStatus run() override {
    if (!junit_.empty()) require_writable(junit_);
    const testing::VerdictReport report = judge_logs(request_, placement_);
    for (const std::string& warning : report.warnings) fmt::print(stderr, "{}\n", warning);
    fmt::print(stderr, "{}", bad_log_text(report));
    if (!junit_.empty()) write_output(junit_, verdict_junit(report));
    fmt::print("{}", json_ ? verdict_json(report) : verdict_text(report));
    return status_of(report.verdict());
  }

 private:
  void declare_logs(Options& options) {
    testing::LogOptions& reading = request_.reading;
    options.group("Logs");
    options.choice({"--format", "log|csv|jsonl|json", "Their format (default: by extension, or first line)"},
                   reading.format);
    options.text({"--start", "TIME|first", "The log's time when the model starts (default: 0)"},
                 reading.start);
    options.text({"--time-scale", "X", "One unit of the log's time is X of the model's"}, reading.time_scale);
    options.text({"--tolerance", "X", "Each time may be off by X of the model's units"}, request_.tolerance);
    options.flag("--complete", "Nothing came after the end, so an output that is owed fails",
                 request_.complete);
  }

  testing::VerdictRequest request_;
  Placement placement_;
  bool json_ = false;
  std::string junit_;
};

}  // namespace

NamedCommand verdict_command() {
  return {"verdict", "Judge recorded timed traces against a model", std::make_unique<JudgeLogs>()};
}

}  // namespace trawl
