#pragma once

#include <span>
#include <string>
#include <vector>

#include "worker/conformance/step_runner.hpp"

namespace trawl::conformance {

/// A time or a value of an event, and what to call it if it is not known.
struct Slot {
  std::string name;
  Sort sort = Sort::rational;
  EnumId enumeration = none<EnumId>;
  /// It goes without saying that it is not negative.
  bool is_delay = false;
};

/// The slot of value number `index` of `event`.
Slot value_slot(const Model& model, EventId event, std::size_t index, std::string name);

struct Wording {
  /// For each slot: a constant, its own name, or an expression in the names of earlier slots.
  std::vector<std::string> values;
  /// They all hold.
  std::vector<std::string> conditions;
};

/// Says which rows of `values` satisfy `path`, with no mention of other unknowns where that is possible.
Wording put_in_words(StepRunner& runner, const std::vector<Slot>& slots, std::vector<Value> values,
                     std::span<const Value> path);

}  // namespace trawl::conformance
