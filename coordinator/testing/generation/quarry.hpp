#pragma once

#include "coordinator/testing/generation/suite.hpp"

namespace trawl::testing {

/// A model with its goals, ready to be searched. Its three forms share the ids of the author's transitions.
struct Quarry {
  enum class Goals : std::uint8_t {
    asked,
    wider,  ///< Also the boundaries, effects and pairs, which make faults show.
  };

  /// `room` is as `ImportOptions::outgrown`. Throws InputError.
  Quarry(const SuiteRequest& request, const Sources& sources, const std::vector<std::uint32_t>& room,
         Goals which = Goals::asked);

  Model plain;
  /// As `Suite::unseen`.
  std::vector<EventId> unseen;
  /// It also fires the transitions that stand for goals.
  Model marked;
  /// Likewise, but reduced. Its steps are those of `marked`, one for one.
  Job job;
  std::vector<TestGoal> goals;
  /// Fires with every output. `none` if the model has no output.
  TransitionId output = none<TransitionId>;
};

/// For each goal, the `GoalWalk::Hit::nodes` that lead to a step that meets it, if any are known.
using Leads = std::vector<std::optional<std::vector<Word>>>;

/// Few tests that together meet each goal with a lead, and any others that lie on the way.
std::vector<Test> compose_tests(const Quarry& quarry, const Leads& leads, const SuiteRequest& request);
/// The same for the goals that one short walk finds. It starts no further test after `most_steps` in all.
std::vector<Test> compose_nearby_tests(const Quarry& quarry, std::size_t most_steps,
                                       const SuiteRequest& request);

/// Tests that meet all goals that `tests` meet, and those of `wider` that are near. Their goals are
/// `asked`'s.
std::vector<Test> sharpened(std::vector<Test> tests, const Quarry& asked, const Quarry& wider,
                            const SuiteRequest& request);

}  // namespace trawl::testing
