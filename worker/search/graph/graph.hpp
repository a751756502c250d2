#pragma once

#include <map>
#include <optional>
#include <vector>

#include "partition/exchange.hpp"
#include "worker/search/graph/predecessors.hpp"
#include "worker/search/graph/vertex_nodes.hpp"
#include "worker/search/stepper.hpp"

namespace trawl {

class Explorer;

/// One lane's part of the analyses of a finished graph, whose vertices are the nodes that the lanes own.
///
/// Edges are made again, once, and kept reversed at their targets. Accepting cycles are found by OWCTY (Cerna
/// and Pelanek 2003), since nested depth-first search does not distribute: keep the vertices that lead to an
/// accepting one, drop those left without a successor, and repeat until nothing changes. In a last round each
/// vertex notes the successor through which it was first marked, so following those ends in an accepting
/// cycle.
///
/// Every round starts from the edges and from which vertices are alive, so a checkpoint holds only those.
class Graph {
 public:
  /// Takes the explorer's nodes, or with `restored` goes on from the checkpoint of `start`.
  Graph(const Start& start, Explorer& explorer, Stepper& stepper, Exchange& exchange, NodeWriter& store,
        std::size_t max_bytes, bool restored);

  void begin(Phase phase, std::uint32_t argument);
  /// False when nothing was left to do.
  bool work();
  void take(const Parcel& parcel);
  /// Writes this lane's part of that checkpoint.
  void save(std::uint64_t checkpoint);

  [[nodiscard]] std::uint64_t alive() const { return alive_; }
  [[nodiscard]] std::size_t memory_bytes() const;

 private:
  struct Vertex {
    /// Marked successors that are still alive.
    std::uint32_t successors : 27;
    bool alive : 1;
    bool linked : 1;
    bool accepting : 1;
    bool marked : 1;
    bool walked : 1;
  };

  [[nodiscard]] std::filesystem::path file_of(std::uint64_t checkpoint) const;
  void restore();
  bool satisfies(PredicateId predicate, std::uint32_t index);
  [[nodiscard]] Word name(std::uint32_t index) const { return Word{exchange_.self()} << 32 | index; }
  void enqueue(std::uint32_t index) { (*queue_)[queue_end_++] = index; }
  std::uint32_t dequeue() { return queue_->get(queue_next_++); }
  void include(std::uint32_t index);
  void mark(std::uint32_t index);
  void drop(std::uint32_t index);
  void find_origins();
  void seed_links();
  void seed_marks(std::uint32_t argument);
  void judge(std::uint32_t obligation);
  void link_some();
  void add_edge(std::uint32_t target, Word source);
  void tell_predecessors();
  void walk(std::uint32_t index, Word place);
  void collect(std::span<const Word> piece);

  const Start& start_;
  const Job& job_;
  RecordFormat format_;
  Stepper& stepper_;
  Exchange& exchange_;
  Results& results_;

  NodeIds ids_;
  std::unique_ptr<VertexNodes> nodes_;
  /// What the nodes leave of the lane's memory.
  std::size_t room_ = 0;
  std::optional<EdgeLog> edges_;
  const VertexNodes::Found add_edge_ = [this](std::uint32_t target, Word source) {
    add_edge(target, source);
  };
  std::optional<Predecessors> predecessors_;
  std::optional<PagedArray<Vertex>> vertices_;
  /// No phase puts a vertex in twice.
  std::optional<PagedArray<std::uint32_t>> queue_;
  std::uint32_t queue_next_ = 0;
  std::uint32_t queue_end_ = 0;
  std::optional<PagedArray<Word>> first_successor_;

  Phase phase_ = Phase::link;
  std::uint64_t alive_ = 0;
  std::map<Word, std::vector<Word>> cycle_;
  Word cycle_length_ = 0;
  WordBuffer scratch_;
  Expansion step_;
};

}  // namespace trawl
