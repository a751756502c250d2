#include "coordinator/run/trails.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "common/node/layout.hpp"
#include "common/node/records.hpp"
#include "worker/search/archivist.hpp"

namespace trawl {

Trails::Trails(const Start& start, Transport& transport, Checkpoint& checkpoint)
    : transport_(transport), segments_(checkpoint.segments) {
  const auto in_reach = [&](const Segment& segment) {
    return segment.nodes == 0 ||
           std::filesystem::exists(std::filesystem::path(start.folder) / segment.database);
  };
  if (checkpoint.ending == Ending::running || std::ranges::all_of(segments_, in_reach)) return;
  format_ = node_format(start.job.model);
  for (auto& [subject, witness] : checkpoint.results.witnesses) {
    if (witness.stored == no_node) continue;
    const Word tag = open_.size();
    open_.emplace(tag, Trail{&witness});
    ask(tag, witness.stored);
  }
}

void Trails::ask(Word tag, NodeId id) {
  const Topology& topology = transport_.topology();
  const std::array question{tag, static_cast<Word>(id)};
  transport_.send(reader_of(segments_[segment_of(id)], topology.lanes()),
                  encode(topology.coordinator(), Parcel{.kind = Parcel::Kind::trail, .words = question}));
}

void Trails::take(std::span<const Word> answer) {
  auto& [witness, backwards] = open_.at(answer[0]);
  for (const Word* node : Records(RecordFormat{format_, 0}, answer.subspan(2))) {
    backwards.emplace_back(node, node + format_.size(node));
  }
  if (NodeId{answer[1]} != no_node) return ask(answer[0], NodeId{answer[1]});
  std::vector<Word> whole;
  for (auto node = backwards.rbegin(); node != backwards.rend(); ++node)
    whole.insert(whole.end(), node->begin(), node->end());
  whole.insert(whole.end(), witness->tail.begin(), witness->tail.end());
  *witness = {no_node, std::move(whole), witness->cycle_start + backwards.size(), witness->rank};
  open_.erase(answer[0]);
}

}  // namespace trawl
