#pragma once

#include <algorithm>

#include "worker/search/make_stepper.hpp"
#include "worker/search/scout.hpp"

namespace trawl {

/// The entry of `SearchOptions::filters` that replaces the exhaustive search by numbered walks towards the
/// groups of `SearchOptions::until_covered`. Its arguments are how many walks there are, the work that
/// each may do, and 1 if every other walk is by Hit-or-Jump, towards the milestones of the last group.
///
/// Walks are dealt out to lanes and share nothing, and the shortest path of the lowest number wins. So the
/// results are the same on any number of lanes. The witness of the predicate N is a `GoalWalk::Hit` of group
/// N.
inline constexpr const char* seeker_name = "goal walks";
/// Starts the name of a counter, which the key of an `outgrown` site ends.
inline constexpr std::string_view outgrown_counter = "outgrown.";
/// Counts the walks that ran out of nodes, so that more work would find nothing more.
inline constexpr const char* finished_walks_counter = "walks.finished";

inline bool seeks_goals(const SearchOptions& options) {
  return std::ranges::count(options.filters, std::string(seeker_name), &FilterSpec::name) > 0;
}

std::unique_ptr<Scout> make_goal_seeker(const Job& job, const StepperFactory& steppers, std::uint32_t lane,
                                        std::uint32_t lanes);

}  // namespace trawl
