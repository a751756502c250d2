#include "storage/block_codec.hpp"

#include <cassert>
#include <cstring>

namespace trawl {
namespace {

using Byte = std::uint8_t;

/// Ends a block, after its kept bytes and its masks. It is also the slack that unpacking needs.
struct Trailer {
  std::uint64_t count;
  std::uint64_t words;
};

/// Differences are made and packed in pieces that stay in the first-level cache.
constexpr std::size_t piece_words = 1024;

/// Makes room for `more` bytes after the first `used`, and returns where they go.
Byte* byte_room(WordBuffer& buffer, std::size_t used, std::size_t more) {
  buffer.end_at(buffer.begin() + (used + sizeof(Word) - 1) / sizeof(Word));
  buffer.room(more / sizeof(Word) + 1);
  return reinterpret_cast<Byte*>(buffer.begin()) + used;
}

/// Turns differences back into records, and counts them. Zero if a record's size is impossible.
std::uint64_t undo_differences(std::span<Word> words, RecordFormat format) {
  const std::size_t header = format.header_words;
  std::vector<Word> previous(header + 1);
  std::uint64_t count = 0;
  for (; !words.empty(); ++count) {
    if (words.size() <= header) return 0;
    const Word node_start = words[header] ^ previous[header];
    const std::size_t size = header + format.node.size(&node_start);
    if (size == header || size > words.size()) return 0;
    if (size > previous.size()) previous.resize(size);
    for (std::size_t i = 0; i < size; ++i) words[i] = previous[i] ^= words[i];
    words = words.subspan(size);
  }
  return count;
}

}  // namespace

std::span<const Word> BlockEncoder::add(std::span<const Word> records) {
  while (!records.empty() && !full()) records = add_piece(records);
  return records;
}

std::span<const Word> BlockEncoder::add_piece(std::span<const Word> records) {
  const RecordFormat format = format_;
  const std::size_t wanted = std::min(records.size(), piece_words);
  std::size_t taken = 0;
  std::uint64_t count = 0;
  differences_.clear();
  for (; taken < wanted; ++count) {
    const Word* record = records.data() + taken;
    const std::size_t size = format.size(record);
    assert(size <= records.size() - taken && "records are appended whole");
    if (size > previous_.size()) previous_.resize(size);
    Word* const previous = previous_.data();
    Word* const difference = differences_.room(size);
    for (std::size_t i = 0; i < size; ++i) difference[i] = std::exchange(previous[i], record[i]) ^ record[i];
    differences_.end_at(difference + size);
    taken += size;
  }
  Byte* const bytes = byte_room(bytes_, kept_, (taken + 1) * sizeof(Word));
  kept_ += packing_.pack(differences_.words(), byte_room(masks_, words_, taken), bytes) - bytes;
  words_ += taken;
  count_ += count;
  return records.subspan(taken);
}

std::string_view BlockEncoder::finish() {
  const Trailer trailer{count_, words_};
  Byte* const masks = byte_room(bytes_, kept_, words_ + sizeof trailer);
  std::copy_n(reinterpret_cast<const Byte*>(masks_.begin()), words_, masks);
  std::memcpy(masks + words_, &trailer, sizeof trailer);
  const std::size_t size = kept_ + words_ + sizeof trailer;
  previous_.clear();
  count_ = words_ = kept_ = 0;
  return {reinterpret_cast<const char*>(bytes_.begin()), size};
}

std::uint64_t decode_block(std::string_view block, RecordFormat format, WordBuffer& records) {
  records.clear();
  Trailer trailer{};
  if (block.size() < sizeof trailer) return 0;
  const std::span body(reinterpret_cast<const Byte*>(block.data()), block.size() - sizeof trailer);
  std::memcpy(&trailer, body.data() + body.size(), sizeof trailer);
  if (trailer.words > body.size()) return 0;

  const BytePacking packing = BytePacking::fastest();
  const std::span masks = body.last(trailer.words);
  if (packing.kept_bytes(masks) != body.size() - masks.size()) return 0;
  const std::span words(records.room(trailer.words), trailer.words);
  packing.unpack(words, masks.data(), body.data());
  if (undo_differences(words, format) != trailer.count) return 0;
  records.end_at(words.data() + words.size());
  return trailer.count;
}

}  // namespace trawl
