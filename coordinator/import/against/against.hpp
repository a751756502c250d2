#pragma once

#include "coordinator/import/import.hpp"

namespace trawl::against {

/// Whether the extension is that of charts or diagrams. Such a file among `ImportOptions::more_paths` is no
/// part of the model, but says what to check it against.
bool holds_scenarios(const std::string& path);

/// Adds a property for each chart and diagram in `files`: "chart:NAME" for a universal chart, else
/// "exists:NAME", and "neg:NAME" for a diagram that forbids something. Throws InputError, also where a
/// scenario does not fit the model.
void list_scenarios(const std::vector<std::string>& files, const std::vector<std::string>& defines,
                    Model& model);

/// `defines` without those that only the scenarios in `files` mention. Of `sources`, the others are the
/// model's.
std::vector<std::string> defines_of_model(const std::vector<std::string>& files,
                                          const std::vector<std::string>& defines, Sources sources);

/// Whether `property` was listed so, and has no monitor yet. Each gets its own only in the search for it.
bool is_scenario(const Property& property);

/// If `property` names a scenario, makes the model watch it.
void watch_scenario(Model& model, const std::string& property);

/// The predicates without which a chart that is watched holds vacuously.
std::vector<PredicateId> premises_of(const Model& model);

}  // namespace trawl::against
