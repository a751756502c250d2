#pragma once

#include <vector>

#include "common/model/graph.hpp"
#include "common/reduce/slots.hpp"

namespace trawl {

/// The slots that two children of one merge may write. Their values decide whether the merge is dropped.
std::vector<Span> clashing_slots(const Model& model, Slots& slots);

/// Where the values of slots can no longer be read before they are overwritten.
struct DeadSlots {
  /// By machine and location: its slots that are dead while it rests there.
  std::vector<std::vector<std::vector<Slot>>> at_location;
  /// Slots without a home that are dead between any two steps.
  std::vector<Slot> between_steps;
  /// By statement: slots to clear after it, so that dead ones are zero when the step ends.
  std::vector<std::vector<Slot>> after_assignment;
  /// By statement: it stores a value that nothing reads.
  std::vector<bool> dead_stores;
};

/// `observed` is read between any two steps. `elapse` is no read.
DeadSlots find_dead_slots(Model& model, Slots& slots, const std::vector<ExprId>& observed);

}  // namespace trawl
