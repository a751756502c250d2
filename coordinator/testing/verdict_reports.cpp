#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "coordinator/export/json.hpp"
#include "coordinator/export/junit.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/testing/verdict.hpp"

namespace trawl::testing {
namespace {

std::string headline(const LogVerdict& log) {
  const std::string place = one_line(log.path, 4096) + (log.line == 0 ? "" : fmt::format(":{}", log.line));
  const std::string cause =
      log.verdict != TestVerdict::pass
          ? log.message
          : counted(log.events, "event") + (log.message.empty() ? "" : "; " + log.message);
  return fmt::format("{}: {}: {}", place, name_of(log.verdict), cause);
}

std::string details(const LogVerdict& log) {
  if (log.verdict == TestVerdict::pass || log.verdict == TestVerdict::bad_log) return "";
  std::string text = log.text.empty() ? "" : "    " + log.text + "\n";
  if (log.allowed.empty() && log.reason == "undecided") return text;
  text += fmt::format("  after {}, the model allows{}\n", counted(log.events, "event"),
                      log.allowed.empty() ? " no input or output" : ":");
  for (const std::string& line : log.allowed) text += "    " + line + "\n";
  return text;
}

std::uint64_t count(const VerdictReport& report, TestVerdict verdict) {
  return std::ranges::count(report.logs, verdict, &LogVerdict::verdict);
}

}  // namespace

const char* name_of(TestVerdict verdict) {
  switch (verdict) {
    case TestVerdict::pass: return "pass";
    case TestVerdict::inconclusive: return "inconclusive";
    case TestVerdict::fail: return "fail";
    default: return "error";
  }
}

TestVerdict VerdictReport::verdict() const {
  TestVerdict worst = TestVerdict::pass;
  for (const LogVerdict& log : logs) worst = std::max(worst, log.verdict);
  return worst;
}

std::string verdict_text(const VerdictReport& report) {
  std::string text;
  for (const LogVerdict& log : report.logs) {
    if (log.verdict != TestVerdict::bad_log) text += headline(log) + "\n" + details(log);
  }
  if (report.logs.size() == 1) return text;
  const std::uint64_t bad = count(report, TestVerdict::bad_log);
  return text + fmt::format("{}: {} pass, {} fail, {} inconclusive{}\n", counted(report.logs.size(), "log"),
                            grouped(count(report, TestVerdict::pass)),
                            grouped(count(report, TestVerdict::fail)),
                            grouped(count(report, TestVerdict::inconclusive)),
                            bad == 0 ? "" : ", " + grouped(bad) + " with errors");
}

std::string bad_log_text(const VerdictReport& report) {
  std::string text;
  for (const LogVerdict& log : report.logs) {
    if (log.verdict == TestVerdict::bad_log) text += headline(log) + "\n";
  }
  return text;
}

std::string verdict_json(const VerdictReport& report) {
  Json json{{"model", report.model}, {"verdict", name_of(report.verdict())}, {"logs", Json::array()}};
  for (const LogVerdict& log : report.logs) {
    json["logs"].push_back({{"path", log.path},
                            {"verdict", name_of(log.verdict)},
                            {"reason", log.reason},
                            {"message", log.message},
                            {"line", log.line == 0 ? Json() : Json(log.line)},
                            {"text", log.text},
                            {"allowed", log.allowed},
                            {"events", log.events},
                            {"seconds", log.seconds}});
  }
  return json_text(json);
}

std::string verdict_junit(const VerdictReport& report) {
  using Result = JunitCase::Result;
  constexpr Result results[] = {Result::passed, Result::skipped, Result::failure, Result::error};
  std::vector<JunitCase> cases;
  cases.reserve(report.logs.size());
  for (const LogVerdict& log : report.logs) {
    cases.push_back({.suite = report.model,
                     .name = log.path,
                     .seconds = log.seconds,
                     .result = results[static_cast<std::size_t>(log.verdict)],
                     .message = headline(log),
                     .type = log.reason,
                     .text = details(log)});
  }
  return junit_xml(report.model, cases);
}

}  // namespace trawl::testing
