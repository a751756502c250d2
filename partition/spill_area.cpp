#include "partition/spill_area.hpp"

#include "common/node/records.hpp"

namespace trawl {

SpillArea::~SpillArea() {
  if (!database_) return;
  database_.reset();
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

NodeRange SpillArea::write(Stream stream, std::span<const Word> records) {
  if (!database_) database_ = create_node_database(folder_, format_);
  const NodeRange range{node_id(stream, streams_[stream].written), count_records(format_, records)};
  database_->append(range.first, range.count, records);
  streams_[stream].written += range.count;
  return range;
}

void SpillArea::read(NodeRange range, const std::function<void(std::span<const Word>)>& visit) {
  auto& [written, synced, block] = streams_[segment_of(range.first)];
  const std::uint64_t end = index_in_segment(range.first) + range.count;
  if (end > synced) {
    database_->sync();
    synced = written;
  }
  for (std::uint64_t next = index_in_segment(range.first); next < end;) {
    if (next - index_in_segment(block.first) >= block.count)
      database_->read(node_id(segment_of(range.first), next), block);
    const std::uint64_t skipped = next - index_in_segment(block.first);
    const std::uint64_t count = std::min(end - next, block.count - skipped);
    const Word* const first = skip_records(format_, block.records.begin(), skipped);
    visit({first, skip_records(format_, first, count)});
    next += count;
  }
}

}  // namespace trawl
