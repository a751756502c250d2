#pragma once

#include "coordinator/cli/options.hpp"
#include "coordinator/run/request.hpp"

namespace trawl {

/// The model's file and how to read it.
void declare_model(Options& options, ImportOptions& import);

/// The part of that which needs no file named.
void declare_reading(Options& options, ImportOptions& import);

/// What `check` and `explore` have in common, and a run records.
void declare_search(Options& options, Request& request);

void declare_store(Options& options, std::string& store);
void declare_resources(Options& options, Resources& resources);
void declare_json(Options& options, bool& json);
void declare_seed(Options& options, std::uint64_t& seed);

}  // namespace trawl
