#pragma once

#include <functional>
#include <memory>

#include "common/search/job.hpp"
#include "worker/search/make_stepper.hpp"

namespace trawl {

class OldSteps;

// The counters of a search that was given old steps.
/// Nodes that an earlier run had expanded too.
inline constexpr const char* kept_counter = "reuse.kept";
/// Those of them that ran changed code, and were expanded again.
inline constexpr const char* retried_counter = "reuse.retried";
/// Their children that they had then too.
inline constexpr const char* kept_edges_counter = "reuse.edges";

/// The stepper of a lane. Unless the job follows one path only, it gives what the factory's own would: it
/// takes the steps that carry over from `old`, which may be null, and stores those that it computes. It
/// stores and counts only while `searching`.
std::unique_ptr<Stepper> make_search_stepper(const Start& start, const StepperFactory& factory,
                                             const OldSteps* old, std::uint32_t lane,
                                             std::function<bool()> searching);

/// In `SearchOptions::filters`, though the stepper does its work. It has an argument for each transition:
/// `explored_fully`, or the number of a group.
inline constexpr const char* one_path_name = "one-path";
inline constexpr std::int64_t explored_fully = -1;

/// Of a node's children that fire the same groups and nothing that is explored fully, it gives the first.
std::unique_ptr<Stepper> make_one_path_stepper(const Job& job, const FilterSpec& groups);

}  // namespace trawl
