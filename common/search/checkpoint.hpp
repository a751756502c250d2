#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/search/results.hpp"

namespace trawl {

enum class Ending : std::uint8_t {
  running,      ///< Not an end: a periodic checkpoint.
  interrupted,  ///< Out of time or told to stop. It can be resumed, like `running`.
  exhausted,    ///< Nothing was left to do. Counters named "open." still say what was cut.
  found,        ///< It met what it was to stop at: a violation, a predicate, full coverage.
  limit,        ///< The limit on steps or nodes, or the trials of Hit-or-Jump.
  outgrown,     ///< A witness names an `outgrown` site: import again and start afresh.
};

/// The nodes that one thread stored in one start of a search. Its number is its place in the checkpoint.
struct Segment {
  /// The folder of its worker's database, relative to the search's.
  std::string database;
  std::uint32_t lane = 0;
  std::uint64_t nodes = 0;
};

/// `count` nodes with consecutive ids.
struct NodeRange {
  NodeId first;
  std::uint64_t count;
};

/// One worker's work since the search was last started.
struct WorkerFigures {
  std::uint64_t expanded = 0;
  std::uint64_t stolen = 0;  ///< Nodes taken from other threads.
  std::uint64_t bytes_sent = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t solver_microseconds = 0;
};

/// A consistent cut of a search: all that is needed to report it or to go on.
struct Checkpoint {
  std::uint64_t number = 0;
  Ending ending = Ending::running;
  Results results;
  std::vector<Segment> segments;
  /// Stored but not yet expanded.
  std::vector<NodeRange> frontier;
  std::vector<WorkerFigures> workers;
  std::string transport;
  /// Over all starts, and over those before the last.
  double seconds = 0;
  double earlier_seconds = 0;
  /// If not zero, all nodes are found, and this many lanes have saved their analysis of the graph.
  std::uint32_t graph_lanes = 0;
  std::uint32_t obligations_done = 0;

  [[nodiscard]] bool resumable() const { return ending <= Ending::interrupted; }
};

/// A look at a running search.
struct Progress {
  /// "loading", "searching", "saving", "finding cycles" and so on.
  std::string activity;
  double seconds = 0;  ///< Since this start.
  std::uint64_t states = 0;
  std::uint64_t edges = 0;
  std::uint64_t frontier = 0;
  double checkpoint_age = 0;
  std::vector<WorkerFigures> workers;
  /// The workers whose answer is overdue, and for how long the oldest question has been open.
  std::vector<std::uint32_t> awaited;
  double awaited_seconds = 0;
};

}  // namespace trawl
