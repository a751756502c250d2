#pragma once

#include <string>
#include <vector>

#include "coordinator/run/inventory.hpp"

namespace trawl {

/// One line for each run.
std::string runs_text(const std::vector<RunEntry>& runs);
std::string runs_json(const std::vector<RunEntry>& runs);

/// Each search of one run, with its workers.
std::string run_text(const RunEntry& run);
std::string run_json(const RunEntry& run);

}  // namespace trawl
