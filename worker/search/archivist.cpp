#include "worker/search/archivist.hpp"

namespace trawl {

Archivist::Archivist(const Start& start, Address self, std::uint32_t lanes, NodeReader& own)
    : segments_(start.from ? start.from->segments : std::vector<Segment>{}),
      nodes_(start.folder, start.job, segments_) {
  for (Segment& segment : segments_) {
    if (reader_of(segment, lanes) != self) segment.nodes = 0;
  }
  const std::size_t first = segments_.size();
  segments_.resize(first + lanes);
  segments_[first + self] = {"own", self, unlimited};
  nodes_.attach("own", own);
}

WordBuffer Archivist::answer(std::span<const Word> question) {
  WordBuffer reply;
  reply.append(question);
  NodeId id{question[1]};
  while (id != no_node && segments_[segment_of(id)].nodes > 0) {
    const auto [parent, node] = nodes_.find(id);
    reply.append(node);
    id = parent;
  }
  reply.begin()[1] = static_cast<Word>(id);
  return reply;
}

}  // namespace trawl
