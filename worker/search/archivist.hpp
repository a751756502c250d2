#pragma once

#include "partition/transport.hpp"
#include "worker/search/stored_nodes.hpp"

namespace trawl {

/// The lane that reads `segment`. With as many lanes as before, it is the one that wrote it.
inline Address reader_of(const Segment& segment, std::uint32_t lanes) { return segment.lane % lanes; }

/// The checkpoint's segments, then those of this start. Of these only that of `self` can be read, by
/// attaching its worker's database as `own_database`.
std::vector<Segment> segments_so_far(const Start& start, Address self, std::uint32_t lanes);
inline constexpr const char* own_database = "own";

/// Follows parent links through the segments that one lane reads, for a coordinator that cannot see its disk.
class Archivist {
 public:
  /// `own` holds the segment that this lane is writing.
  Archivist(const Start& start, Address self, std::uint32_t lanes, NodeReader& own);

  /// Takes a tag and an id. Gives the tag, the first ancestor that it cannot read, and the nodes up to there,
  /// last first.
  WordBuffer answer(std::span<const Word> question);

 private:
  std::vector<Segment> segments_;
  StoredNodes nodes_;
};

}  // namespace trawl
