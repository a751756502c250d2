#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/model/ids.hpp"
#include "common/node/merge.hpp"

namespace trawl {

inline constexpr std::uint64_t unlimited = UINT64_MAX;

/// A thread names at most this many alternatives as violated.
inline constexpr std::size_t max_listed_alternatives = 10'000;

/// A filter by its registered name. The built-in ones, with their arguments:
///
///   observe P...   counts the nodes that satisfy predicate P in "observed.P", with a witness for each P
///   reach P        as `observe`, and ends the search at the first such node
///   avoid P...     does not expand nodes that satisfy one; counts them in "open.avoided nodes"
///   prefer P...    for the weighted order: nodes that satisfy more of them go first
///   width N        keeps the first N children of each node; counts the rest in "open.the width limit"
///   alternatives B D...   counts the nodes that satisfy B in "alternatives.begun", and the findings of each
///                  alternative in "alternatives.violated.N", where the predicates D are the bits of N
struct FilterSpec {
  std::string name;
  std::vector<std::int64_t> arguments;
  bool operator==(const FilterSpec&) const = default;
};

/// From every node that satisfies `when`, some path of one step or more must lead to one that satisfies
/// `goal`. Decided on the finished graph.
struct Obligation {
  PredicateId when;
  PredicateId goal;
  bool operator==(const Obligation&) const = default;
};

/// Hit-or-Jump: explore `height` steps, keep the `width` best ends, and start again from them.
struct JumpOptions {
  /// A node is better the more of these it satisfies; the search ends at one that satisfies all. Empty: off.
  std::vector<PredicateId> milestones;
  std::uint32_t height = 5;
  std::uint32_t width = 2;
  /// Jumps without a gain before a thread gives up.
  std::uint32_t trials = 1000;
  bool operator==(const JumpOptions&) const = default;
};

/// What a search does. These are recorded with it and stay the same when it is resumed.
struct SearchOptions {
  Merge merge = Merge::subsume;
  /// Merge a node only with its own ancestors.
  bool ancestors_only = false;
  /// "bfs", "dfs", "random", "weighted", or a registered one.
  std::string order = "bfs";
  std::uint64_t seed = 0;

  std::uint64_t max_depth = unlimited;
  std::uint64_t max_steps = unlimited;  ///< Nodes expanded.
  std::uint64_t max_nodes = unlimited;  ///< Nodes stored.

  bool stop_at_violation = false;
  /// Go on after a violation until no shallower one can exist.
  bool shortest = false;
  /// Look for violations depth-first as well, beside the exhaustive search.
  bool probe = false;
  /// Groups of transitions; the search ends once one of each has fired. Empty: off.
  std::vector<std::vector<TransitionId>> until_covered;

  std::vector<FilterSpec> filters;
  std::vector<Obligation> obligations;
  /// When on, it replaces the exhaustive search.
  JumpOptions jump;

  [[nodiscard]] bool needs_depths() const { return max_depth != unlimited || shortest; }
  bool operator==(const SearchOptions&) const = default;
};

}  // namespace trawl
