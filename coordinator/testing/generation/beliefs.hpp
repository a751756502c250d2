#pragma once

#include "coordinator/testing/generation/expectations.hpp"
#include "coordinator/testing/generation/projector.hpp"

namespace trawl::testing {

/// The states that a model may be in after some events whose delays and values are symbols.
class Beliefs {
 public:
  /// The symbols from `first_observed` up to `first_fresh` are those of the events.
  Beliefs(Oracle& oracle, const Test& test, std::uint32_t first_observed, std::uint32_t first_fresh);

  Projector& projector() { return projector_; }

  /// Where the model allows the events so far.
  Value history();
  /// Takes all hidden steps, and tells what may be seen next.
  Expectation look_ahead(std::size_t stage);
  /// Must follow `look_ahead`.
  void observe(PortId port, Value delay, const std::vector<Value>& values);
  /// Where the events so far can come from the whole path of the test. Must follow `look_ahead`.
  Value arrival();

 private:
  static constexpr std::size_t off_course = SIZE_MAX;

  struct Belief {
    /// Its stopwatch shows the time since the last event.
    Context context;
    /// How many steps of the test led to it, or `off_course`.
    std::size_t progress = 0;
    /// The events of its last step. `taken` has a bit for each that has been seen, and
    /// `elapsed` adds up their delays.
    std::shared_ptr<const StepEvents> events;
    bool initialises = false;
    std::size_t count = 0;
    std::uint64_t taken = 0;
    Value elapsed;
  };

  [[nodiscard]] bool is_hidden(Value symbol) const;
  Value visible_part(std::vector<Value> path, Value condition);
  Value expand(const Belief& belief, StmtId statement, Value delay);
  bool add(Belief belief);
  void normalise(Context& context);
  static std::vector<std::size_t> next_events(const Belief& belief);
  Value time_of(const Belief& belief, std::size_t event);
  Value matches(const Belief& belief, std::size_t event, Value delay, const std::vector<Value>& values);

  Oracle& oracle_;
  TimedRun& run_;
  Terms& terms_;
  const Test& test_;
  Projector projector_;
  std::uint32_t first_observed_;
  std::uint32_t first_fresh_;
  /// Between steps, and within one.
  std::vector<Belief> resting_;
  std::vector<Belief> speaking_;
  bool complete_ = true;
};

}  // namespace trawl::testing
