#pragma once

#include <optional>
#include <string>

#include "coordinator/run/launch.hpp"
#include "storage/search_folder.hpp"

namespace trawl {

/// Runs mpirun once on the start file in `folder`, and watches it. Returns nothing if the search ended, and
/// what happened if a process died or hung. Throws where another attempt would do no better.
std::optional<std::string> attempt_search(const SearchFolder& folder, const Placement& placement,
                                          Watcher& watcher);

}  // namespace trawl
