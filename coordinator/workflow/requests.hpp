#pragma once

#include "coordinator/run/request.hpp"
#include "coordinator/workflow/settings.hpp"

namespace trawl::workflow {

// These turn the blocks of a workflow into the options that the commands have.

/// The limits, the queue and the redundancy.
void read_supervisor(const Block& supervisor, Request& request);
std::uint64_t height_of(const Block& limit);

/// The `trace` of a behaviour selection or a test-case generator, and how to jump.
void read_purpose(const Block& worker, Request& request);

void read_transition_coverage(const Block& worker, Request& request);

/// Marks the settings that say what trawl does in any case.
void read_general_settings(const Block& workflow);
void read_solver(const Block& properties);

/// "Machine.part" for "Machine->part" or "spec::Machine.part".
std::string dotted(std::string name);
/// Whether a `trace` or `observable` block's value stands for all names.
bool is_wildcard(const std::string& value);

}  // namespace trawl::workflow
