#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>

#include "common/search/checkpoint.hpp"
#include "storage/node_store.hpp"

namespace trawl {

/// One lane's scratch database, for what does not fit in memory. It is made when first needed and removed
/// with the object. No checkpoint relies on it: the run's own databases hold every node anyway.
class SpillArea {
 public:
  enum Stream : std::uint8_t { frontier, visited };

  SpillArea(std::filesystem::path folder, RecordFormat format)
      : folder_(std::move(folder)), format_(format) {}
  ~SpillArea();

  /// Returns where the records are: straight after those that the stream got before.
  NodeRange write(Stream stream, std::span<const Word> records);
  /// Gives `visit` exactly the records of `range`, in pieces.
  void read(NodeRange range, const std::function<void(std::span<const Word>)>& visit);

 private:
  struct Progress {
    std::uint64_t written = 0;
    std::uint64_t synced = 0;
    Block last_read;
  };

  std::filesystem::path folder_;
  RecordFormat format_;
  std::unique_ptr<NodeWriter> database_;
  std::array<Progress, 2> streams_;
};

}  // namespace trawl
