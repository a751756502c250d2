#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/node/node.hpp"

namespace trawl {

/// Named counts that add up across threads. Any that starts with "open." rules out `holds`, and the rest
/// of its name says why: "open.the solver gave up".
using Counters = std::map<std::string, std::uint64_t>;

/// What a witness shows.
struct Subject {
  enum class Kind : std::uint8_t {
    site,        ///< The step from the last node reports SiteId `id`. With no node, initialisation does.
    cycle,       ///< The last node has a step to the one at `Witness::cycle_start`, or to one it covers.
    obligation,  ///< The last node breaks `SearchOptions::obligations[id]`.
    predicate,   ///< The last node satisfies PredicateId `id`. No violation.
    milestones,  ///< The last node satisfies every milestone of Hit-or-Jump. No violation.
  };
  Kind kind = Kind::site;
  std::uint32_t id = 0;
  /// Tells apart deadlocks at different locations.
  std::uint64_t variant = 0;

  [[nodiscard]] bool is_violation() const { return kind <= Kind::obligation; }
  auto operator<=>(const Subject&) const = default;
};

/// At most this many deadlocks get a witness each.
inline constexpr std::size_t max_deadlock_variants = 100;

/// A path from a node at depth 0: the stored ancestors of `stored` and that node, then the nodes in `tail`.
struct Witness {
  NodeId stored = no_node;
  std::vector<Word> tail;
  /// For a cycle, the place in `tail` where it starts, counted in nodes.
  std::uint64_t cycle_start = 0;
  /// The depth of the last node where that is known, else an estimate. The lower of two witnesses is kept.
  std::uint64_t rank = 0;
};

/// Everything a search has found. The results of threads, and of the parts of a resumed run, merge.
struct Results {
  std::uint64_t states = 0;
  std::uint64_t edges = 0;
  std::uint64_t expanded = 0;
  /// Only where the search keeps depths. A thread's own counts may be below zero.
  std::vector<std::int64_t> per_depth;
  /// One byte for each transition.
  std::vector<std::uint8_t> fired;
  Counters counters;
  std::map<Subject, Witness> witnesses;

  /// Whether `offer` would keep a witness of this rank.
  [[nodiscard]] bool wants(const Subject& subject, std::uint64_t rank) const;
  void offer(const Subject& subject, Witness witness);
  void merge(const Results& other);
};

}  // namespace trawl
