#include "worker/search/archivist.hpp"

namespace trawl {

std::vector<Segment> segments_so_far(const Start& start, Address self, std::uint32_t lanes) {
  std::vector<Segment> segments = start.from ? start.from->segments : std::vector<Segment>{};
  const std::size_t first = segments.size();
  segments.resize(first + lanes);
  segments[first + self] = {own_database, self, unlimited};
  return segments;
}

Archivist::Archivist(const Start& start, Address self, std::uint32_t lanes, NodeReader& own)
    : segments_(segments_so_far(start, self, lanes)), nodes_(start.folder, start.job, segments_) {
  for (Segment& segment : segments_) {
    if (reader_of(segment, lanes) != self) segment.nodes = 0;
  }
  nodes_.attach(own_database, own);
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
