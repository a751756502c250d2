#pragma once

#include "coordinator/testing/interface.hpp"
#include "worker/conformance/step_events.hpp"
#include "worker/trace/executor.hpp"

namespace trawl::testing {

using conformance::StepEvents;

/// Executes a model on whole contexts, and reads off what its environment sees, as a verdict does.
class TimedRun {
 public:
  /// `unseen` as for WatchedModel.
  explicit TimedRun(const Model& model, const std::vector<EventId>& unseen = {})
      : interface_(interface_of(model)), watched_(model, unseen), executor_(watched_.model) {}
  TimedRun(const TimedRun&) = delete;
  TimedRun& operator=(const TimedRun&) = delete;

  [[nodiscard]] const Interface& interface() const { return interface_; }
  [[nodiscard]] PortId port_of(const StepEvents::Seen& event) const {
    return interface_.port_of[event.event];
  }
  Executor& executor() { return executor_; }
  Evaluator& evaluator() { return executor_.evaluator(); }
  Terms& terms() { return executor_.terms(); }

  /// The stopwatch; zero if no time passes in the model.
  Value time(const Context& context);
  /// Turns the stopwatch back.
  void rewind(Context& context, Value by);
  [[nodiscard]] std::shared_ptr<const StepEvents> events(const Outcome& outcome) const;

 private:
  Interface interface_;
  conformance::WatchedModel watched_;
  Executor executor_;
};

}  // namespace trawl::testing
