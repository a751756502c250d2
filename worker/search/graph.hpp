#pragma once

#include <deque>
#include <map>
#include <vector>

#include "common/search/job.hpp"
#include "partition/exchange.hpp"
#include "partition/visited_set.hpp"
#include "worker/search/stepper.hpp"

namespace trawl {

/// The stored id of each node of a visited set, by index.
class NodeIds {
 public:
  void add(NodeId id);
  [[nodiscard]] NodeId operator[](std::uint32_t index) const;

 private:
  /// Where each run of consecutive ids starts.
  std::vector<std::pair<std::uint32_t, NodeId>> runs_;
  std::uint32_t count_ = 0;
};

/// One lane's part of the analyses of a finished graph, whose vertices are the nodes of the visited sets.
///
/// Edges are made again, once, and kept reversed at their targets. Accepting cycles are found by OWCTY (Cerna
/// and Pelanek 2003), since nested depth-first search does not distribute: keep the vertices that lead to an
/// accepting one, drop those left without a successor, and repeat until nothing changes. Each vertex
/// remembers the successor through which it was first marked, so following those ends in an accepting cycle.
class Graph {
 public:
  Graph(const Job& job, RecordFormat format, Stepper& stepper, VisitedSet& nodes, const NodeIds& ids,
        Exchange& exchange, Results& results);

  void begin(Phase phase, std::uint32_t argument);
  /// False when nothing was left to do.
  bool work();
  void take(const Parcel& parcel);

  [[nodiscard]] std::uint64_t alive() const { return alive_; }
  /// What it takes at most, with the edges that it has so far.
  [[nodiscard]] std::size_t memory_bytes() const;
  static std::size_t least_bytes(std::size_t vertices) {
    return vertices * (sizeof(Vertex) + sizeof(std::size_t));
  }

 private:
  struct Vertex {
    Word successor = 0;
    /// Marked successors that are still alive.
    std::uint32_t successors = 0;
    bool alive : 1 = false;
    bool marked : 1 = false;
    bool accepting : 1 = false;
    bool walked : 1 = false;
  };
  struct Edge {
    std::uint32_t target;
    Address source_lane;
    std::uint32_t source;
  };

  bool satisfies(PredicateId predicate, std::uint32_t index);
  [[nodiscard]] Word name(std::uint32_t index) const { return Word{exchange_.self()} << 32 | index; }
  void include(std::uint32_t index);
  void mark(std::uint32_t index);
  void drop(std::uint32_t index);
  void seed_links();
  void seed_marks(std::uint32_t argument);
  void judge(std::uint32_t obligation);
  void link_some();
  void tell_predecessors();
  void take_edges(std::span<const Word> records);
  void sort_edges();
  void walk(std::uint32_t index, Word place);
  void collect(std::span<const Word> piece);

  const Job& job_;
  RecordFormat format_;
  Stepper& stepper_;
  VisitedSet& nodes_;
  const NodeIds& ids_;
  Exchange& exchange_;
  Results& results_;

  Phase phase_ = Phase::link;
  std::vector<Vertex> vertices_;
  std::uint64_t alive_ = 0;
  std::deque<std::uint32_t> queue_;
  std::deque<Edge> unsorted_;
  /// The sources of the edges into vertex i are `sources_[first_source_[i]]` and on.
  std::vector<std::size_t> first_source_;
  std::vector<Word> sources_;

  std::map<Word, std::vector<Word>> cycle_;
  Word cycle_length_ = 0;
  WordBuffer scratch_;
  Expansion step_;
  std::vector<std::uint32_t> indices_;
};

}  // namespace trawl
