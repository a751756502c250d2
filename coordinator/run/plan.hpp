#pragma once

#include "common/reduce/prepare.hpp"
#include "coordinator/run/analyses.hpp"

namespace trawl {

/// The request's import options, with its conditions on states as predicates.
ImportOptions import_options(const Request& request);

/// The properties that get a search each. Exploration without one is "". Throws InputError.
std::vector<std::string> chosen_properties(const Model& model, const Request& request);

/// The goal that `--property` calls `name`, without reductions. Throws InputError with the known names.
Goal goal_named(const Model& model, const std::string& name, bool fair);

/// How one property is searched for.
struct Plan {
  /// As imported, with the predicates that the search observes.
  Model model;
  Goal goal;
  SearchOptions options;
  /// The conditions of `--observe`, then that of `--reach`.
  std::vector<PredicateId> observed;
  std::vector<PredicateId> premises;
  Analyses analyses;
};

Plan plan_search(Model model, const Request& request, const std::string& property);

}  // namespace trawl
