#include "partition/recent_nodes.hpp"

#include <algorithm>

#include "partition/ownership.hpp"

namespace trawl {
namespace {

constexpr std::size_t table_words = std::size_t{1} << 15;

std::size_t slot_of(Word hash, std::size_t slots) { return (hash >> 32) * slots >> 32; }

}  // namespace

RecentNodes::RecentNodes(std::uint32_t node_words)
    : node_words_(node_words),
      slots_(std::max<std::size_t>(table_words / node_words, 2)),
      nodes_(slots_ * node_words) {
  // An unused slot must hold a node that belongs elsewhere. The zero node does, in all slots but its own.
  const std::size_t slot = slot_of(hash_words(nodes_.data(), node_words), slots_);
  Word* const filler = &nodes_[slot * node_words];
  while (slot_of(hash_words(filler, node_words), slots_) == slot) ++*filler;
}

void RecentNodes::drop_known(WordBuffer& records) {
  with_width(node_words_, [&](auto width) {
    const std::size_t words = width() != 0 ? width() : node_words_;
    const std::size_t slots = slots_;
    Word* const nodes = nodes_.data();
    Word* kept = records.begin();
    // No branch depends on the outcome, which no processor could predict.
    for (const Word *record = kept, *end = records.end(); record != end; record += 1 + words) {
      Word* const slot = nodes + slot_of(hash_words(record + 1, words), slots) * words;
      Word difference = 0;
      kept[0] = record[0];
      for (std::size_t i = 0; i < words; ++i) {
        const Word word = record[1 + i];
        difference |= std::exchange(slot[i], word) ^ word;
        kept[1 + i] = word;
      }
      kept += (1 + words) & -std::size_t{difference != 0};
    }
    records.end_at(kept);
  });
}

}  // namespace trawl
