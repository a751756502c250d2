#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/search/checkpoint.hpp"
#include "common/search/options.hpp"
#include "partition/transport.hpp"

namespace trawl {

/// What the lanes are at. The coordinator starts a phase once the one before has gone quiet everywhere.
enum class Phase : std::uint8_t {
  load,    ///< Rebuild the visited sets and the frontier from a checkpoint.
  search,  ///< Expand nodes. A new epoch of it first settles what a spilled set has held back.
  /// Record the reversed edges of the part of the graph that cycles or obligations can use. With `argument` 1
  /// it takes the place of `load`, and goes on from the graph in the checkpoint.
  link,
  spread,  ///< Mark the vertices that lead to an accepting one.
  prune,   ///< Drop the vertices that lead to none that is left.
  trace,   ///< Spread once more, noting the successor through which each vertex is marked.
  walk,    ///< Lane `argument` follows the marks round a cycle.
  reach,   ///< Mark the vertices that lead to the goal of obligation `argument`.
  judge,   ///< Look for a vertex that breaks it.
  exit,
};

/// From the coordinator to every lane, which answers with a Status. One is open at a time.
struct Poll {
  /// Counts the phases started.
  std::uint32_t epoch = 0;
  Phase phase = Phase::load;
  std::uint32_t argument = 0;
  /// Take in parcels, but start no work.
  bool paused = false;
  /// The lanes are paused and no parcel is under way: make the nodes durable and send a snapshot.
  bool save = false;
  /// Nodes this deep cannot lead to a shorter counterexample.
  std::uint64_t best_rank = unlimited;
  /// With `save`: the search may go on from this checkpoint, so the analysis of the graph belongs in it.
  bool save_graph = false;
};

struct Snapshot {
  Results results;
  std::uint64_t stored = 0;
  std::vector<NodeRange> frontier;
};

struct Status {
  /// Parcels, since the start.
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  /// Only a parcel or a poll can give it work.
  bool idle = false;
  bool outgrown = false;
  /// Its share of the limit on steps or nodes is used up, and work is left.
  bool limited = false;
  /// Of the best witness that may end the search.
  std::uint64_t best_rank = unlimited;
  std::uint64_t states = 0;
  std::uint64_t edges = 0;
  std::uint64_t frontier = 0;
  /// Nodes that wait for a look at the spilled part of the visited set.
  std::uint64_t unsettled = 0;
  /// Vertices that may still lie on an accepting cycle.
  std::uint64_t alive = 0;
  WorkerFigures figures;
  /// Only in a search that ends at full coverage.
  std::vector<std::uint8_t> fired;
  std::optional<Snapshot> snapshot;
  /// Not empty: the lane has failed, and this status answers no poll.
  std::string error;
};

/// Words from lane to lane.
struct Parcel {
  enum class Kind : std::uint8_t {
    candidates,  ///< Records for their owner to admit.
    restored,    ///< Records from a checkpoint, headed by their own ids.
    loan,        ///< Frontier records for a thief to expand.
    edges,       ///< Records headed by the vertex that leads to them.
    visits,      ///< Pairs: a vertex, and a marked successor of it.
    removals,    ///< Vertices that have lost a successor.
    token,       ///< A vertex, and how far round the cycle it is.
    lasso,       ///< To lane 0: a place in the cycle, an id and a node.
    // Not counted, since they give nobody work.
    trail,  ///< A question from the coordinator to an Archivist, or the answer.
    receipt,
    steal,
  };
  Kind kind = Kind::candidates;
  std::uint32_t epoch = 0;
  bool wants_receipt = false;
  std::span<const Word> words;
};

WordBuffer encode(Address from, const Poll& poll);
WordBuffer encode(Address from, const Status& status);
WordBuffer encode(Address from, const Parcel& parcel);

/// Takes one message. A parcel's words stay in the message.
class Recipient {
 public:
  virtual ~Recipient() = default;
  virtual void on_poll(const Poll& /*poll*/) {}
  virtual void on_status(Address /*from*/, Status&& /*status*/) {}
  virtual void on_parcel(Address /*from*/, const Parcel& /*parcel*/) {}

  void deliver(std::span<const Word> message);
};

}  // namespace trawl
