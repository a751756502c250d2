#pragma once

#include <vector>

#include "worker/conformance/observation.hpp"
#include "worker/conformance/step_runner.hpp"

namespace trawl::conformance {

/// Lays the events of the outcome that a runner is visiting against the next events of a log, one by one.
///
/// The stopwatch shows the time since the last event that was logged, plus the tolerance, so that it is
/// never negative.
class Matcher {
 public:
  /// One order in which the events so far may have happened.
  struct Match {
    std::uint64_t taken;
    Value condition;
    bool operator==(const Match&) const = default;
  };

  explicit Matcher(StepRunner& runner) : runner_(runner) {}

  /// Starts on the runner's outcome.
  void begin();
  /// Goes past one event. False if no order fits it, and then nothing has changed.
  bool advance(const Observation& observation);

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] bool finished() const { return count_ == runner_.events().seen().size(); }
  [[nodiscard]] const std::vector<Match>& matches() const { return matches_; }
  /// The delays of the events so far.
  [[nodiscard]] Value elapsed() const { return elapsed_; }

  // The formulas under which `time`, or the values of an event, fit the next observation.
  Value not_before(Value time, const Observation& observation);
  Value not_after(Value time, const Observation& observation);
  Value same_values(const StepEvents::Seen& event, const Observation& observation);

 private:
  Value due(const Observation& observation);
  Value on_time(Value time, const Observation& observation);

  StepRunner& runner_;
  std::size_t count_ = 0;
  Value elapsed_;
  std::vector<Match> matches_;
  std::vector<Match> longer_;
};

/// Whether the port of `observation` is that of `event`.
bool same_port(const StepEvents::Seen& event, const Observation& observation);

}  // namespace trawl::conformance
