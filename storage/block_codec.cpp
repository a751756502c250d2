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

static_assert(sizeof(Trailer) >= BytePacking::slack_to_unpack);

/// Makes room for `more` bytes after the first `used`, and returns where they go.
Byte* byte_room(WordBuffer& buffer, std::size_t used, std::size_t more) {
  buffer.end_at(buffer.begin() + (used + sizeof(Word) - 1) / sizeof(Word));
  buffer.room(more / sizeof(Word) + 1);
  return reinterpret_cast<Byte*>(buffer.begin()) + used;
}

/// Turns differences back into records, and counts them. Zero if a record's size is impossible.
std::uint64_t undo_differences(std::span<Word> words, RecordFormat format) {
  const std::size_t header = format.header_words;
  if (!format.node.symbolic()) {
    const std::size_t size = header + format.node.fixed_words;
    for (std::size_t i = size; i < words.size(); ++i) words[i] ^= words[i - size];
    return words.size() % size == 0 ? words.size() / size : 0;
  }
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
  while (!records.empty() && !full()) {
    const std::size_t size = format_.size(records.data());
    assert(size <= records.size() && "records are appended whole");
    // Records of one size line up, so a whole run of them is XORed with itself, one record earlier.
    const std::size_t room = (full_words - words_ + size - 1) / size;
    const std::size_t count = format_.node.symbolic() ? 1 : std::min(records.size() / size, room);
    const std::span run = records.first(count * size);
    if (size > previous_.size()) previous_.resize(size);
    pack(run.first(size), previous_.data());
    if (count > 1) pack(run.subspan(size), run.data());
    std::copy(run.end() - size, run.end(), previous_.begin());
    count_ += count;
    records = records.subspan(run.size());
  }
  return records;
}

void BlockEncoder::pack(std::span<const Word> words, const Word* reference) {
  Byte* const bytes = byte_room(bytes_, kept_, words.size_bytes() + BytePacking::slack_to_pack);
  kept_ += packing_.pack(words, reference, byte_room(masks_, words_, words.size()), bytes) - bytes;
  words_ += words.size();
}

void BlockEncoder::finish(std::string& block) {
  const Trailer trailer{count_, words_};
  block.clear();
  block.reserve(kept_ + words_ + sizeof trailer);
  block.append(reinterpret_cast<const char*>(bytes_.begin()), kept_);
  block.append(reinterpret_cast<const char*>(masks_.begin()), words_);
  block.append(reinterpret_cast<const char*>(&trailer), sizeof trailer);
  previous_.clear();
  count_ = words_ = kept_ = 0;
}

std::uint64_t decode_block(std::string_view block, RecordFormat format, WordBuffer& records) {
  records.clear();
  Trailer trailer{};
  if (block.size() < sizeof trailer) return 0;
  const std::span body(reinterpret_cast<const Byte*>(block.data()), block.size() - sizeof trailer);
  std::memcpy(&trailer, body.data() + body.size(), sizeof trailer);
  if (trailer.words > body.size()) return 0;

  const BytePacking packing = BytePacking::available().back();
  const std::span masks = body.last(trailer.words);
  if (packing.kept_bytes(masks) != body.size() - masks.size()) return 0;
  const std::span words(records.room(trailer.words), trailer.words);
  packing.unpack(words, masks.data(), body.data());
  if (undo_differences(words, format) != trailer.count) return 0;
  records.end_at(words.data() + words.size());
  return trailer.count;
}

}  // namespace trawl
