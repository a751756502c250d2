#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "coordinator/import/import.hpp"
#include "coordinator/run/launch.hpp"

namespace trawl::testing {

/// How to read a log. Numbers are written as in logs.
struct LogOptions {
  /// "log", "csv" or "jsonl". Empty: by the extension, or else by the first line.
  std::string format;
  /// The log's time at which the model starts, or "first" for its first. Empty: 0, or the first date.
  std::string start;
  /// How many of the model's units of time one of the log's is.
  std::string time_scale = "1";
};

struct VerdictRequest {
  ImportOptions import;
  /// Files, folders of logs, or "-" for standard input.
  std::vector<std::string> logs;
  LogOptions reading;

  /// If any are named, the logs are of these machines alone: see `project_onto`.
  std::vector<std::string> component;
  /// Ports that the logs leave out. If any are `observed`, so are all but those.
  std::vector<std::string> hidden;
  std::vector<std::string> observed;

  /// How far each time may be off, in the model's units.
  std::string tolerance = "0";
  /// Nothing more came after the end of a log, however long one waited.
  bool complete = false;
  /// That the model may be in between two events.
  std::uint32_t most_states = 20'000;
  /// For each log; zero: no limit.
  double seconds = 0;
};

/// From the best to the worst.
enum class TestVerdict : std::uint8_t { pass, inconclusive, fail, bad_log };

struct LogVerdict {
  std::string path;
  TestVerdict verdict = TestVerdict::pass;
  /// One of the words that docs/verdicts.md lists, such as "late-output".
  std::string reason;
  std::string message;
  /// The offending line and its text; 0 if there is none.
  std::uint64_t line = 0;
  std::string text;
  /// What the model could have done there.
  std::vector<std::string> allowed;
  /// How many events were accepted.
  std::uint64_t events = 0;
  double seconds = 0;
};

struct VerdictReport {
  std::string model;
  std::vector<std::string> warnings;
  /// In the order of the request.
  std::vector<LogVerdict> logs;

  /// The worst of all.
  [[nodiscard]] TestVerdict verdict() const;
};

/// A bad log is part of the report. Throws InputError for a bad model or request, and Failure.
VerdictReport judge_logs(const VerdictRequest& request, const Placement& placement = {});

/// "pass", "inconclusive", "fail" or "error".
const char* name_of(TestVerdict verdict);

/// Bad logs are left out of the text: they are messages for standard error.
std::string verdict_text(const VerdictReport& report);
std::string bad_log_text(const VerdictReport& report);
std::string verdict_json(const VerdictReport& report);
std::string verdict_junit(const VerdictReport& report);

}  // namespace trawl::testing
