#pragma once

#include "common/node/records.hpp"
#include "storage/node_store.hpp"

namespace trawl {

/// Gives a lane's admitted nodes their ids, and sends them to the store with their parents.
class Journal {
 public:
  Journal(NodeWriter& store, std::uint32_t segment, RecordFormat format)
      : store_(store), segment_(segment), format_(format) {}

  /// Afterwards each record is headed by its own id. Returns how many there were.
  std::uint64_t enter(WordBuffer& records) {
    block_.append(records.words());
    const std::uint64_t before = count_;
    for (Word* record : Records(format_, std::span(records.begin(), records.end()))) {
      record[0] = static_cast<Word>(node_id(segment_, count_++));
    }
    if (block_.size() >= block_words) flush();
    return count_ - before;
  }

  void sync() {
    flush();
    store_.sync();
  }

  [[nodiscard]] std::uint64_t count() const { return count_; }

 private:
  // Small enough to be encoded while it is still in the second-level cache.
  static constexpr std::size_t block_words = std::size_t{1} << 15;

  void flush() {
    if (block_.empty()) return;
    store_.append(node_id(segment_, flushed_), count_ - flushed_, block_.words());
    flushed_ = count_;
    block_.clear();
  }

  NodeWriter& store_;
  std::uint32_t segment_;
  RecordFormat format_;
  WordBuffer block_;
  std::uint64_t count_ = 0;
  std::uint64_t flushed_ = 0;
};

}  // namespace trawl
