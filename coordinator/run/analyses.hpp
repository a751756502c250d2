#pragma once

#include <map>

#include "coordinator/run/request.hpp"

namespace trawl {

/// The properties that any model can be asked for, though none states them.
std::vector<std::string> analysis_names();

/// What a search needs to know of the passes that `add_analyses` ran.
struct Analyses {
  std::vector<Obligation> obligations;
  /// The obligations whose breach only leaves the verdict open, by their places, with the reason.
  std::map<std::uint32_t, std::string> doubts;
  std::vector<PredicateId> milestones;
};

/// Gives an imported model what `property` and `route` need, if anything.
Analyses add_analyses(Model& model, const std::string& property, const Route& route);

/// Imports the model of a new request, and fills in the conditions of its route. Throws InputError.
Model import_request(Request& request);

}  // namespace trawl
