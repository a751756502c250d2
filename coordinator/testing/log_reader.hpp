#pragma once

#include <memory>
#include <optional>
#include <string>

#include "coordinator/testing/log_ports.hpp"
#include "coordinator/testing/log_syntax.hpp"
#include "coordinator/testing/verdict.hpp"
#include "worker/conformance/observation.hpp"

namespace trawl::testing {

/// Gives the events of a log one by one, checked against the model's ports. It throws BadLog.
class LogReader final : public conformance::ObservationSource {
 public:
  /// With `needs_times`, CSV and JSON must give a time with their first event, or before.
  LogReader(const std::string& path, const PortNames& ports, const LogOptions& options, bool needs_times);

  void next(conformance::Observation& observation) override;
  /// Reads what is left, only to find what is wrong with it.
  void skip_rest();

  /// Where the entry being read starts.
  [[nodiscard]] std::uint64_t line() const { return line_; }
  /// The text of that entry.
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::optional<std::string_view> next_entry();
  bool read_record();
  void choose_syntax(std::string_view line);
  void pass_time(mpq_class& delay);
  void read_time(mpq_class& step);
  void read_event(const PortNames::Meaning& meaning, conformance::Observation& observation);
  void read_values(const Port& port, conformance::Observation& observation);

  LogLines lines_;
  const PortNames& ports_;
  std::string format_;
  bool needs_times_;
  std::unique_ptr<LogSyntax> syntax_;
  /// What is left of a log that is one JSON value. The front is the entry being read.
  std::deque<JsonEvent> events_;
  LogRecord record_;
  std::uint64_t line_ = 0;
  std::string text_;
  bool blank_ = true;
  bool ended_ = false;

  mpq_class scale_;
  /// The log's time; empty until the first one, if the model starts then.
  std::optional<mpq_class> now_;
  bool start_is_default_;
  mpq_class step_;
};

}  // namespace trawl::testing
