#pragma once

#include <optional>
#include <string_view>

#include "common/model/model.hpp"

namespace trawl {

/// A doubt that concerns only some verdicts. It is kept as a predicate, like any doubt.
enum class Reservation : std::uint8_t {
  /// From a state that satisfies the condition, runs are left out. None of them would end in a deadlock.
  held_back,
  /// Events are left out. They could neither cause a deadlock nor help a run to meet a time constraint.
  gap,
  /// The model has runs that its source may not, so a run that is found proves nothing.
  guess,
};

void add_reservation(Model& model, Reservation kind, std::string_view reason, ExprId condition);

/// Makes doubts of those that concern the search for `property`, and for a state if it `seeks` one, and puts
/// the others out of the reductions' way. Gives whether there is such a doubt.
bool weigh_reservations(Model& model, std::string_view property, bool seeks);

/// The reason for the model's `guess`, if it has one.
std::optional<std::string> guess_in(const Model& model);

}  // namespace trawl
