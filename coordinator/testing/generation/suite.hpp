#pragma once

#include <optional>

#include "coordinator/run/coverage.hpp"
#include "coordinator/run/watcher.hpp"
#include "coordinator/testing/generation/goals.hpp"
#include "coordinator/testing/timed_trace.hpp"
#include "worker/trace/trace.hpp"

namespace trawl::testing {

inline constexpr const char* goal_kinds = "states|transitions|pairs|boundaries";

struct SuiteRequest {
  /// Of this, the import, the seed, the coverage scope, the route and the jump options count.
  Request search{.command = "explore"};
  /// From `goal_kinds`. With no route and no older version either: transitions.
  std::vector<std::string> goals;
  /// The file of an older version of the model.
  std::string changed_since;
  /// The machines under test. Empty: the whole system.
  std::vector<std::string> components;
  /// A test that has this many steps takes on no further goal.
  std::uint32_t max_length = 30;
  /// Rounds of the search; each after the second may do four times the work of the one before.
  std::uint32_t effort = 3;
  /// Off: a suite that covers the transitions also meets nearby boundaries, effects and pairs.
  bool minimal = false;
  /// The most steps that a path to a goal may have.
  std::uint64_t max_depth = unlimited;
};

/// One step of a test, or its initialisation.
struct TestStep {
  std::vector<TransitionId> fired;
  /// How many of the trace's events happen in it.
  std::size_t events = 0;
};

struct Test {
  TimedTrace trace;
  std::vector<TestStep> steps;
  /// The places in `Suite::goals` of those that it meets.
  std::vector<std::size_t> goals;
  /// "x = 3", for each unknown of the model's initialisation that the test depends on and cannot set.
  std::vector<std::string> assumptions;
};

struct GoalResult {
  enum class State : std::uint8_t { covered, unreachable, open };
  TestGoal goal;
  State state = State::open;
  /// Why it is open.
  std::string reason;
};

struct Suite {
  /// As imported, and projected onto the components.
  Model model;
  Interface interface;
  /// The inputs of the other machines, which the tests leave out.
  std::vector<EventId> unseen;
  std::vector<Test> tests;
  std::vector<GoalResult> goals;
  /// Of the transitions that the tests fire.
  Coverage coverage;
  std::uint64_t seed = 0;
  /// Time ran out or a signal came, so the same seed may give another suite.
  bool interrupted = false;

  /// Null if there is none.
  [[nodiscard]] const Test* test_of_purpose() const;
  [[nodiscard]] std::size_t count(GoalResult::State state) const {
    return std::ranges::count(goals, state, &GoalResult::state);
  }
};

/// Searches on all workers. The tests depend on the model and the request alone. Throws InputError or
/// Failure.
Suite generate_suite(SuiteRequest request, const Resources& resources, Watcher& watcher);

}  // namespace trawl::testing
