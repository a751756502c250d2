#pragma once

#include <functional>
#include <memory>

#include "common/search/job.hpp"
#include "partition/transport.hpp"
#include "partition/visited_set.hpp"
#include "storage/node_store.hpp"
#include "worker/search/graph/node_ids.hpp"

namespace trawl {

/// Turns a lane's vertices into nodes and back.
class VertexNodes {
 public:
  /// Gets the vertex of a record's node or of a cover, or `VisitedSet::absent`, and the record's first word.
  using Found = std::function<void(std::uint32_t vertex, Word label)>;

  virtual ~VertexNodes() = default;

  virtual void append_node(std::uint32_t vertex, WordBuffer& out) = 0;
  /// Calls `found` once for each record: at once, or in the next `settle` if the nodes are on disk.
  virtual void locate(std::span<const Word> records, const Found& found) = 0;
  virtual void settle(const Found& /*found*/) {}
  /// If so, nodes are quick to get only in ascending order.
  [[nodiscard]] virtual bool on_disk() const = 0;
  [[nodiscard]] virtual std::size_t memory_bytes() const = 0;
};

/// The vertices are the indices of `set`.
std::unique_ptr<VertexNodes> nodes_in_memory(RecordFormat format, std::unique_ptr<VisitedSet> set);

/// Where a lane finds stored nodes. All of it must outlive the result of `nodes_on_disk`.
struct NodeShelf {
  const Start& start;
  Address self;
  std::uint32_t lanes;
  /// Holds the segment that the lane has written in this start, synced.
  NodeReader& own;
  std::function<std::unique_ptr<VisitedSet>()> make_set;
};

/// The vertices are the indices of `ids`. Records wait on disk until `settle`, which loads as many nodes as
/// fit in `max_bytes`, passes the records by them, and repeats that for the other nodes.
std::unique_ptr<VertexNodes> nodes_on_disk(NodeShelf shelf, const NodeIds& ids, std::size_t max_bytes);

}  // namespace trawl
