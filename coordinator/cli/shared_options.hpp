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

/// The waypoints of Hit-or-Jump, and how it jumps.
void declare_route(Options& options, Request& request);
void declare_coverage_scope(Options& options, Request& request);

void declare_store(Options& options, std::string& store);
/// `--port`, for the commands that need a model's inputs and outputs.
void declare_ports(Options& options, ImportOptions& import);
void declare_placement(Options& options, Placement& placement);
void declare_resources(Options& options, Resources& resources);
void declare_json(Options& options, bool& json);
void declare_seed(Options& options, std::uint64_t& seed);

}  // namespace trawl
