#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/search/job.hpp"
#include "storage/node_store.hpp"

namespace trawl {

/// How `job` lays out its records in frontiers, messages and stores.
RecordFormat record_format(const Job& job);

/// A sequence of nodes, as the model's stepper packs them.
struct NodePath {
  std::vector<std::vector<Word>> nodes;
  /// The node that the last one leads back to; `nodes.size()` if the path is no lasso.
  std::size_t cycle_start = 0;
};

/// The nodes of a checkpoint, read from the workers' databases. The arguments must outlive it.
class StoredNodes {
 public:
  StoredNodes(std::string folder, const Job& job, const std::vector<Segment>& segments);

  /// The block that holds `id`, without records that came after the checkpoint. Valid until the next call.
  const Block& block(NodeId id);

  /// Reads the database of that name through `reader`, which must outlive this object.
  void attach(const std::string& database, NodeReader& reader);

  /// The parent of a node, and the node. Valid until the next call.
  std::pair<NodeId, std::span<const Word>> find(NodeId id);

  NodePath path(const Subject& subject, const Witness& witness);

  /// Visits each node with its parent (`no_node` at depth 0) until `visit` returns false. Under a depth
  /// bound, a node that was met again at a lower depth is visited twice.
  void for_each(const std::function<bool(NodeId id, NodeId parent, std::span<const Word> node)>& visit);

 private:
  struct Cached {
    Block block;
    std::vector<std::uint32_t> offsets;
  };
  Cached& cached(NodeId id);
  [[nodiscard]] std::span<const Word> model_node(const Word* node) const;

  std::string folder_;
  const std::vector<Segment>* segments_;
  RecordFormat format_;
  NodeFormat model_format_;
  bool ancestors_only_;
  std::map<std::string, std::shared_ptr<NodeReader>> databases_;
  std::map<std::uint32_t, Cached> last_read_;
};

}  // namespace trawl
