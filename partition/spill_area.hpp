#pragma once

#include <filesystem>
#include <memory>

#include "storage/node_store.hpp"

namespace trawl {

/// One lane's scratch database, for what does not fit in memory. It is made when first needed and removed
/// with the object. No checkpoint relies on it: the run's own databases hold every node anyway.
class SpillArea {
 public:
  SpillArea(std::filesystem::path folder, RecordFormat format)
      : folder_(std::move(folder)), format_(format) {}
  ~SpillArea();

  /// Returns the name of the block.
  NodeId write(std::uint64_t count, std::span<const Word> records);
  /// Reuses the room in `buffer`.
  WordBuffer read(NodeId block, WordBuffer buffer = {});

 private:
  std::filesystem::path folder_;
  RecordFormat format_;
  std::unique_ptr<NodeWriter> database_;
  std::uint64_t written_ = 0;
  std::uint64_t synced_ = 0;
};

}  // namespace trawl
