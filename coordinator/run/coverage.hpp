#pragma once

#include <map>
#include <optional>

#include "coordinator/run/request.hpp"

namespace trawl {

class StoredNodes;

enum class CoverageScope : std::uint8_t { model, instance };

/// A transition or a state that a search did not reach.
struct Gap {
  std::string file;
  std::uint32_t line = 0;
  /// The instance, or under the scope `model` its type.
  std::string machine;
  std::string label;
};

struct Tally {
  std::uint64_t total = 0;
  /// By file and line.
  std::vector<Gap> gaps;

  [[nodiscard]] std::uint64_t reached() const { return total - gaps.size(); }
};

struct Coverage {
  CoverageScope scope = CoverageScope::model;
  /// The search saw every behaviour, so what it did not reach is unreachable.
  bool exact = false;
  Tally transitions;
  std::optional<Tally> states;
  /// For each file and each line with a transition: how many of the line's transitions fired.
  std::map<std::string, std::map<std::uint32_t, std::uint64_t>> lines;
};

/// As `Gap::machine`; the model's name for no machine.
const std::string& owner_name(const Model& model, MachineId id, CoverageScope scope);

CoverageScope coverage_scope(const Model& model, const Request& request);

/// The transitions that the author wrote, in groups that count as one.
std::vector<std::vector<TransitionId>> transition_groups(const Model& model, CoverageScope scope);

/// `fired` has a byte for each transition, or is shorter.
Coverage transition_coverage(const Model& model, CoverageScope scope, const std::vector<std::uint8_t>& fired);

/// The drawn states of `job`'s model; empty if there are none. It reads `nodes` while some state is in doubt.
std::optional<Tally> state_coverage(const Job& job, CoverageScope scope,
                                    const std::vector<std::uint8_t>& fired, StoredNodes& nodes);

}  // namespace trawl
