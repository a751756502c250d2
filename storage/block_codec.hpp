#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/node/word_buffer.hpp"
#include "storage/byte_packing.hpp"

namespace trawl {

/// Compresses records as they come. Neighbours are mostly siblings or cousins and differ in few bytes, so
/// each record is XORed with the one before it, and the zero bytes of that are dropped.
class BlockEncoder {
 public:
  /// A block is full once it holds this many words of records.
  static constexpr std::size_t full_words = std::size_t{1} << 17;

  explicit BlockEncoder(RecordFormat format) : format_(format) {}

  /// Takes whole records until the block is full, and returns the rest.
  std::span<const Word> add(std::span<const Word> records);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] bool full() const { return words_ >= full_words; }

  /// Replaces `block` by this one, and starts another.
  void finish(std::string& block);

 private:
  void pack(std::span<const Word> words, const Word* reference);

  RecordFormat format_;
  BytePacking packing_ = BytePacking::available().back();
  /// For each place in a record, the last word that was there in this block.
  std::vector<Word> previous_;
  WordBuffer masks_;  ///< Holds `words_` bytes.
  WordBuffer bytes_;  ///< Holds `kept_` bytes.
  std::uint64_t count_ = 0;
  std::uint64_t words_ = 0;
  std::uint64_t kept_ = 0;
};

/// Replaces `records` by those of `block` and returns their number; zero if it is not a block of `format`.
std::uint64_t decode_block(std::string_view block, RecordFormat format, WordBuffer& records);

}  // namespace trawl
