#pragma once

#include "coordinator/testing/generation/suite.hpp"

namespace trawl::testing {

/// A model with its goals, ready to be searched. Its three forms share the ids of the author's transitions.
struct Quarry {
  /// `room` is as `ImportOptions::outgrown`. Throws InputError.
  Quarry(const SuiteRequest& request, const Sources& sources, const std::vector<std::uint32_t>& room);

  Model plain;
  /// As `Suite::unseen`.
  std::vector<EventId> unseen;
  /// It also fires the transitions that stand for goals.
  Model marked;
  /// Likewise, but reduced. Its steps are those of `marked`, one for one.
  Job job;
  std::vector<TestGoal> goals;
  /// Fires with every output.
  TransitionId output = none<TransitionId>;
};

/// For each goal, the nodes that lead to a step that meets it, if any are known.
using Leads = std::vector<std::optional<std::vector<std::vector<Word>>>>;

/// Few tests that together meet each goal with a lead, and any others that lie on the way.
std::vector<Test> compose_tests(const Quarry& quarry, const Leads& leads, const SuiteRequest& request);

}  // namespace trawl::testing
