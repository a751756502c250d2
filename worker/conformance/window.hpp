#pragma once

#include <deque>

#include "worker/conformance/observation.hpp"
#include "worker/conformance/state_set.hpp"

namespace trawl::conformance {

/// A place between two events of a log, numbered by the events before it.
struct Stage {
  /// Where the model may be after whole steps with exactly those events.
  StateSet states;
  Observation next;
  /// The furthest place to which the first events of a step from here seemed to fit.
  std::uint64_t reach = 0;
};

/// The stretch of a log that is in memory. A step may have several events, so it is read ahead as needed.
class Window {
 public:
  explicit Window(ObservationSource& log) : log_(log) {}

  /// `place` is not past the end of the log. A stage stays where it is until it is dropped.
  Stage& operator[](std::uint64_t place) {
    while (place >= first_ + stages_.size()) read();
    return stages_[place - first_];
  }
  [[nodiscard]] std::uint64_t first() const { return first_; }

  /// Drops the stages from which no step gets as far as `place`.
  void drop_before(std::uint64_t place) {
    for (; first_ < place && stages_.front().reach < place; ++first_) {
      spare_.push_back(std::move(stages_.front()));
      stages_.pop_front();
    }
  }

 private:
  void read() {
    if (spare_.empty()) spare_.emplace_back();
    Stage& stage = stages_.emplace_back(std::move(spare_.back()));
    spare_.pop_back();
    stage.states.clear();
    stage.reach = 0;
    log_.next(stage.next);
  }

  ObservationSource& log_;
  std::uint64_t first_ = 0;
  std::deque<Stage> stages_;
  std::vector<Stage> spare_;  // Their buffers are used again.
};

}  // namespace trawl::conformance
