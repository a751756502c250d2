#include "worker/search/stored_nodes.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "common/node/layout.hpp"
#include "common/node/records.hpp"
#include "worker/search/ancestry.hpp"
#include "worker/search/plan.hpp"

namespace trawl {

RecordFormat record_format(const Job& job) {
  return {carries_ancestors(job) ? NodeFormat{} : node_format(job.model),
          job.options.needs_depths() ? 2U : 1U};
}

StoredNodes::StoredNodes(std::string folder, const Job& job, const std::vector<Segment>& segments)
    : folder_(std::move(folder)),
      segments_(&segments),
      format_(record_format(job)),
      model_format_(node_format(job.model)),
      ancestors_only_(carries_ancestors(job)) {}

StoredNodes::Cached& StoredNodes::cached(NodeId id) {
  if (segment_of(id) >= segments_->size() || index_in_segment(id) >= (*segments_)[segment_of(id)].nodes) {
    throw Failure(folder_ + ": the store is damaged: it names a node that it does not hold");
  }
  const Segment& segment = (*segments_)[segment_of(id)];
  Cached& entry = last_read_[segment_of(id)];
  if (id >= entry.block.first &&
      index_in_segment(id) < index_in_segment(entry.block.first) + entry.block.count) {
    return entry;
  }
  auto& database = databases_[segment.database];
  if (!database) database = open_node_database(std::filesystem::path(folder_) / segment.database, format_);
  // A checkpoint ends a block, so none holds nodes from both sides of it.
  database->read(id, entry.block);
  entry.offsets.clear();
  return entry;
}

const Block& StoredNodes::block(NodeId id) { return cached(id).block; }

std::span<const Word> StoredNodes::model_node(const Word* node) const {
  return model_format_.words(ancestors_only_ ? without_ancestry(node) : node);
}

void StoredNodes::attach(const std::string& database, NodeReader& reader) {
  databases_[database] = std::shared_ptr<NodeReader>(&reader, [](NodeReader* /*not_owned*/) {});
}

std::pair<NodeId, std::span<const Word>> StoredNodes::find(NodeId id) {
  auto& [block, offsets] = cached(id);
  if (offsets.empty()) {
    for (const Word* record : Records(format_, block.records.words())) {
      offsets.push_back(record - block.records.begin());
    }
  }
  const Word* record =
      block.records.begin() + offsets.at(index_in_segment(id) - index_in_segment(block.first));
  return {NodeId{record[0]}, model_node(record + format_.header_words)};
}

NodePath StoredNodes::path(const Subject& subject, const Witness& witness) {
  NodePath path;
  const auto add = [&](std::span<const Word> node) { path.nodes.emplace_back(node.begin(), node.end()); };
  for (NodeId id = witness.stored; id != no_node;) {
    const auto [parent, node] = find(id);
    add(node);
    id = parent;
  }
  std::ranges::reverse(path.nodes);
  const std::size_t stem = path.nodes.size();
  for (const Word* node : Records(RecordFormat{model_format_, 0}, std::span(witness.tail))) {
    add(model_format_.words(node));
  }
  path.cycle_start = subject.kind == Subject::Kind::cycle ? stem + witness.cycle_start : path.nodes.size();
  // Where the stem ends as the cycle does, the cycle starts earlier.
  while (path.cycle_start > 0 && path.cycle_start < path.nodes.size() &&
         path.nodes[path.cycle_start - 1] == path.nodes.back()) {
    path.nodes.pop_back();
    --path.cycle_start;
  }
  return path;
}

void StoredNodes::for_each(const std::function<bool(NodeId, NodeId, std::span<const Word>)>& visit) {
  for (std::uint32_t segment = 0; segment < segments_->size(); ++segment) {
    for (std::uint64_t index = 0; index < (*segments_)[segment].nodes;) {
      // The visitor may ask for paths, which would replace a cached block.
      Cached& entry = cached(node_id(segment, index));
      const Block block = std::exchange(entry.block, {});
      for (const Word* record : Records(format_, block.records.words())) {
        if (!visit(node_id(segment, index++), NodeId{record[0]}, model_node(record + format_.header_words)))
          return;
      }
    }
  }
}

}  // namespace trawl
