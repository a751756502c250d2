#include "partition/spill_area.hpp"

namespace trawl {

SpillArea::~SpillArea() {
  if (!database_) return;
  database_.reset();
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

NodeId SpillArea::write(std::uint64_t count, std::span<const Word> records) {
  if (!database_) database_ = create_node_database(folder_, format_);
  const NodeId block = node_id(0, std::exchange(written_, written_ + count));
  database_->append(block, count, records);
  return block;
}

WordBuffer SpillArea::read(NodeId block, WordBuffer buffer) {
  if (index_in_segment(block) >= synced_) {
    database_->sync();
    synced_ = written_;
  }
  Block found{.records = std::move(buffer)};
  database_->read(block, found);
  return std::move(found.records);
}

}  // namespace trawl
