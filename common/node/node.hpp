#pragma once

#include <cstdint>
#include <span>

namespace trawl {

using Word = std::uint64_t;

/// How the nodes of one run are laid out in words. Equal words mean equal nodes.
///
/// A concrete model's nodes all have `fixed_words` words: see Layout. A symbolic model's nodes stand alone,
/// with their terms inside, and start with a word from `symbolic_header`. The key words follow it: the
/// locations and the variables that are never symbolic. A node and all that could cover it have equal keys.
struct NodeFormat {
  std::uint32_t fixed_words = 0;

  /// `words` counts the header too.
  static constexpr Word symbolic_header(std::uint32_t words, std::uint32_t key_words) {
    return Word{key_words} << 32 | words;
  }
  [[nodiscard]] bool symbolic() const { return fixed_words == 0; }
  [[nodiscard]] std::uint32_t size(const Word* node) const {
    return symbolic() ? static_cast<std::uint32_t>(*node) : fixed_words;
  }
  [[nodiscard]] std::span<const Word> words(const Word* node) const { return {node, size(node)}; }
  [[nodiscard]] std::span<const Word> key(const Word* node) const {
    return symbolic() ? std::span(node + 1, *node >> 32) : words(node);
  }
};

/// A record is a node behind a short header: the id of its parent (in a frontier: its own), and then its
/// depth in searches that need depths.
struct RecordFormat {
  NodeFormat node;
  std::uint32_t header_words = 1;

  [[nodiscard]] bool has_depth() const { return header_words > 1; }
  [[nodiscard]] std::uint32_t size(const Word* record) const {
    return header_words + node.size(record + header_words);
  }
};

/// Names a stored node for good: the segment that one search thread wrote, and the place in it.
enum class NodeId : std::uint64_t {};
inline constexpr NodeId no_node{UINT64_MAX};
inline constexpr int node_index_bits = 40;

constexpr NodeId node_id(std::uint32_t segment, std::uint64_t index) {
  return NodeId{Word{segment} << node_index_bits | index};
}
constexpr std::uint32_t segment_of(NodeId id) { return static_cast<Word>(id) >> node_index_bits; }
constexpr std::uint64_t index_in_segment(NodeId id) {
  return static_cast<Word>(id) & ((Word{1} << node_index_bits) - 1);
}

}  // namespace trawl
