#pragma once

#include <algorithm>
#include <vector>

#include "common/node/word_buffer.hpp"

namespace trawl {

/// The stored id of each node that a lane owns, by the order in which it was admitted.
class NodeIds {
 public:
  void add(NodeId id) { add(static_cast<Word>(id), 1); }
  [[nodiscard]] std::uint32_t size() const { return count_; }

  [[nodiscard]] NodeId operator[](std::uint32_t index) const {
    const Run& run = *std::prev(std::ranges::upper_bound(runs_, index, {}, &Run::index));
    return NodeId{run.id + (index - run.index)};
  }

  void write(WordBuffer& out) const;
  /// Takes what `write` made from the front of `words`.
  static NodeIds read(std::span<const Word>& words);

 private:
  /// Where consecutive ids start.
  struct Run {
    std::uint32_t index;
    Word id;
  };
  void add(Word first, std::uint32_t count);

  std::vector<Run> runs_;
  std::uint32_t count_ = 0;
};

}  // namespace trawl
