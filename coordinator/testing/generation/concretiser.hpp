#pragma once

#include <random>

#include "coordinator/testing/generation/suite.hpp"
#include "coordinator/testing/generation/timed_run.hpp"

namespace trawl::testing {

/// Gives paths their inputs and delays. It prefers small whole numbers that differ from each other and from
/// 0 and 1, since a solver's zeros would hide most wrong sums and swapped values.
class Concretiser {
 public:
  Concretiser(const Model& model, std::uint64_t seed) : run_(model), random_(seed) {}

  /// `moves` have no inputs, and their `choice` is only tried first. The test has no goals. Empty if no
  /// values were found.
  std::optional<Test> test_along(std::span<const Move> moves);

 private:
  struct Step {
    Outcome outcome;
    std::shared_ptr<const StepEvents> events;
  };

  struct Message {
    PortId port;
    Value delay;
    std::span<const Value> values;
  };

  std::vector<Step> execute(std::span<const Move> moves);
  std::vector<Value> candidates(const Field& field);
  void pin(Value term, Sort sort, const std::vector<Value>& candidates);
  bool try_pin(Value term, Sort sort, Value constant);
  void pin(const Message& message);
  Value pinned(Value term);
  std::vector<std::string> assumptions(const std::vector<Step>& steps, const Valuation& valuation);

  TimedRun run_;
  std::mt19937_64 random_;
  /// What is left of the path condition, and the symbols that have their constants already.
  std::vector<Value> path_;
  Valuation chosen_;
};

}  // namespace trawl::testing
