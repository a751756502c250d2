#pragma once

#include <vector>

#include "common/model/model.hpp"
#include "worker/conformance/steering.hpp"

namespace trawl::conformance {

/// What an event tells of the step in which it is noted.
enum class Meaning : std::uint8_t {
  nothing,
  input,  ///< These two are seen. In a timed model, their last value is the stopwatch.
  output,
  unseen_input,  ///< The step needs the environment, though no log shows that.
  fork,          ///< These three bracket what runs side by side.
  branch,
  join,
  offer,  ///< The two sides of a rendezvous; the value is the link.
  accept,
};

/// The key of a site that marks where a model stops short of what it stands for. Its message says how.
inline constexpr std::uint32_t doubt_key = UINT32_MAX;

/// A model whose steps show when their inputs and outputs happen, and in which order they may be seen.
struct WatchedModel {
  /// `unseen` are inputs and outputs that logs leave out; all but the outputs among them count as inputs.
  /// Data that cannot matter to what is seen is dropped, but for `kept`.
  WatchedModel(Model source, const std::vector<EventId>& unseen, VarId kept = none<VarId>);

  Model model;
  Table<EventId, Meaning> meanings;
  Steering steering;
  /// `none` if no time passes.
  VarId stopwatch = none<VarId>;
  /// Each step starts with a free delay that nothing reads, so two waits in a row are as good as one.
  bool waits_add_up = false;

  /// For a solver, never to be run: it reads the stopwatch and all that is seen, so that zones keep these
  /// exact.
  Model for_zones;
  /// Only the variables, and none is a clock.
  Model without_clocks;
};

}  // namespace trawl::conformance
