#pragma once

#include <array>
#include <cstdint>

#include "common/model/builder.hpp"

namespace trawl::conformance {

/// Scratch variables through which a step learns the next event of a log. An input then takes constants in
/// place of unknowns, so that its guards and loops need no solver, and steps that start with another input
/// fail at once. While they are zero, the model runs as it always does.
struct Steering {
  /// What the next event means for an input that is the first event of its step.
  enum class Plan : std::uint8_t { other_port, these_values, some_values };

  /// Whether the others are in use.
  VarId active;
  /// Set by each event that is seen.
  VarId begun;
  /// A `Plan` for each event of the model.
  VarId plans;
  /// By sort, a cell for each value.
  std::array<VarId, 4> values;
  std::uint32_t most_values = 0;
};

/// Steers the inputs that are `seen`, wherever that loses no way to match the log and adds none.
Steering add_steering(Builder& build, const std::vector<bool>& seen);

}  // namespace trawl::conformance
