#pragma once

#include <span>
#include <string>

#include "common/node/node.hpp"
#include "coordinator/export/json.hpp"
#include "coordinator/run/launch.hpp"

/// An errand is work that is no search: every worker gets the same order, does its share, and answers once.
namespace trawl {

struct ErrandWorker {
  std::uint32_t rank;
  std::uint32_t ranks;
  std::uint32_t threads;
};

/// Whether this process has ranks beside it, or is to start some.
bool has_workers(const Placement& placement);

/// The answers of all workers, as an array. `name` is one of those in errand.cpp. Throws Failure.
Json run_errand(const std::string& name, const Json& order, const Placement& placement);

/// For a rank that has received `words`: does its share, unless they are the order of a search.
bool follow_errand(std::span<const Word> words);

/// The first argument of the ranks that `run_errand` starts. A folder and the number of threads follow.
inline constexpr const char* errand_flag = "--errand-in";
/// What the first of these ranks runs.
int lead_errand(int argc, char** argv);

}  // namespace trawl
