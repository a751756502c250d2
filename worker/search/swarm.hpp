#pragma once

#include <algorithm>
#include <optional>

#include "common/search/options.hpp"
#include "common/search/results.hpp"
#include "worker/search/goal_seeker.hpp"

namespace trawl {

/// The entry of `SearchOptions::filters` that replaces the exhaustive search by bitstate searches. Its
/// arguments are the first and the last round, or two zeros for searches without end.
inline constexpr const char* swarm_name = "swarm";
inline constexpr std::uint32_t default_rounds = 5;

inline void use_swarm(SearchOptions& options, std::uint32_t first_round, std::uint32_t last_round) {
  options.probe = false;
  options.filters.push_back({swarm_name, {first_round, last_round}});
}

inline const FilterSpec* swarm_of(const SearchOptions& options) {
  const auto found = std::ranges::find(options.filters, std::string(swarm_name), &FilterSpec::name);
  return found == options.filters.end() ? nullptr : &*found;
}

/// Whether each lane searches by itself, and nothing is stored.
inline bool scouts_only(const SearchOptions& options) {
  return !options.jump.milestones.empty() || swarm_of(options) != nullptr || seeks_goals(options);
}

/// A bitstate search ended with its table nearly empty, so an exact search will cost about as little.
bool looks_small(const Results& results);

/// The share of all states that one lane's searches saw, judged by how much they overlap.
std::optional<double> estimated_coverage(const Results& results);

}  // namespace trawl
