#pragma once

#include <vector>

#include "common/node/word_buffer.hpp"

namespace trawl {

/// The concrete nodes that one lane has made lately, in a table that stays in the processor's cache.
///
/// Most duplicates come from steps that commute, and so are made close together. Dropping them here spares
/// the visited set a miss in main memory, and the network the trip to their owner.
class RecentNodes {
 public:
  explicit RecentNodes(std::uint32_t node_words);

  /// Removes the records, each a label and a node, whose node it has seen, and remembers the others.
  void drop_known(WordBuffer& records);

 private:
  std::uint32_t node_words_;
  std::size_t slots_;
  std::vector<Word> nodes_;
};

}  // namespace trawl
