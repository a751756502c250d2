#pragma once

#include <cstdint>
#include <string>

#include "common/search/job.hpp"
#include "coordinator/run/watcher.hpp"

namespace trawl {

/// The whole life of a rank that trawl started for the search in `folder`. Returns its exit status.
int serve_launcher(const std::string& folder, std::uint32_t threads);

/// The whole life of a rank that the user started. Rank 0 calls `command`, and the others serve its searches.
int serve_job(int argc, char** argv, int (*command)(int, char**));

/// On rank 0, within `serve_job`: runs a search on all ranks.
Checkpoint lead_ranks(const Start& start, std::uint32_t threads, Watcher& watcher);

}  // namespace trawl
