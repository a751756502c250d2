#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "common/errors.hpp"
#include "partition/bucket.hpp"
#include "partition/ownership.hpp"
#include "partition/pages.hpp"
#include "partition/visited_set.hpp"

namespace trawl {
namespace {

static_assert(std::endian::native == std::endian::little, "nodes are cut to their leading bytes");

/// Nodes lie end to end in an arena, cut to the bytes that they use. The table has 32 bits a node: its index
/// plus one, and hash bits in what is left. It is rebuilt from the arena when it grows, so the old and the
/// new table never exist together.
///
/// A search is bound by cache misses, so records go through in batches: fetch each bucket, then fetch the
/// node that it points to, and only then compare. `Width` is the number of words in a node, or 0 for any.
template <std::uint32_t Width>
class ConcreteSet final : public VisitedSet {
 public:
  ConcreteSet(RecordFormat format, std::uint32_t node_bytes)
      : header_(format.header_words),
        words_(format.node.fixed_words),
        stride_(node_bytes),
        last_mask_(~Word{0} >> (8 * (8 * words_ - node_bytes))) {
    rebuild(10);
  }

  void admit(std::span<const Word> records, Admitted& out) override {
    const std::size_t record_words = header_ + words();
    make_room(records.size() / record_words);
    Word* fresh = out.fresh.room(records.size());
    for_each_prefetched(records, [&](const Word* record, Word hash) {
      const Word* node = record + header_;
      const auto [index, vacancy] = find(node, hash);
      if (index != absent) {
        if (header_ > 1) lower(depths_[index], {record, record_words}, out);
        return;
      }
      std::memcpy(stored(count_), node, words() * sizeof(Word));
      *vacancy = tag(hash) | ++count_;
      fresh[0] = record[0];
      if (header_ > 1) depths_.push_back(fresh[1] = record[1]);
      std::memcpy(fresh + header_, node, words() * sizeof(Word));
      fresh += record_words;
    });
    out.fresh.end_at(fresh);
  }

  void locate(std::span<const Word> records, bool /*or_cover*/,
              std::vector<std::uint32_t>& indices) override {
    for_each_prefetched(records, [&](const Word* record, Word hash) {
      indices.push_back(find(record + header_, hash).index);
    });
  }

  void append_node(std::uint32_t index, WordBuffer& out) const override {
    Word* const node = out.room(words());
    copy_node(index, node);
    out.end_at(node + words());
  }

  void expect(std::uint64_t count) override { make_room(count); }
  [[nodiscard]] std::uint32_t size() const override { return count_; }
  std::uint32_t& depth(std::uint32_t index) override { return depths_[index]; }
  [[nodiscard]] std::size_t memory_bytes(std::uint64_t more) const override {
    const std::size_t per_node = stride_ + (header_ > 1 ? 3 * sizeof(std::uint32_t) : 0);
    return (sizeof(std::uint32_t) << slot_bits_for(count_ + more)) + (count_ + more) * per_node;
  }

 private:
  static constexpr std::size_t batch = 128;
  static constexpr int max_slot_bits = 31;

  struct Lookup {
    std::uint32_t index;
    std::uint32_t* vacancy;
  };

  [[nodiscard]] std::uint32_t words() const { return Width != 0 ? Width : words_; }
  [[nodiscard]] std::byte* stored(std::uint32_t index) const {
    return arena_.data() + std::size_t{index} * stride_;
  }
  [[nodiscard]] Bucket* buckets() const { return reinterpret_cast<Bucket*>(table_.data()); }
  [[nodiscard]] Bucket* home(Word hash) const { return buckets() + (hash >> bucket_shift_); }
  [[nodiscard]] Bucket* after(Bucket* bucket) const {
    return bucket == last_bucket_ ? buckets() : bucket + 1;
  }
  // From bits that neither the bucket nor the partition uses. Never zero, so that no empty entry matches.
  [[nodiscard]] std::uint32_t tag(Word hash) const {
    return std::max(static_cast<std::uint32_t>(hash >> 4) & tag_mask_, ~tag_mask_ + 1);
  }
  [[nodiscard]] std::uint32_t index_in(std::uint32_t entry) const { return (entry & ~tag_mask_) - 1; }
  static std::size_t capacity(int slot_bits) { return (std::size_t{1} << slot_bits) / 16 * 13; }

  void copy_node(std::uint32_t index, Word* node) const {
    std::memcpy(node, stored(index), words() * sizeof(Word));
    node[words() - 1] &= last_mask_;
  }

  [[nodiscard]] bool holds(std::uint32_t index, const Word* node) const {
    Word difference = 0;
    for (std::uint32_t i = 0; i < words(); ++i) {
      Word word = 0;
      std::memcpy(&word, stored(index) + i * sizeof(Word), sizeof(Word));
      difference |= (i + 1 == words() ? word & last_mask_ : word) ^ node[i];
    }
    return difference == 0;
  }

  [[gnu::always_inline]] Lookup find(const Word* node, Word hash) const {
    for (Bucket* bucket = home(hash);; bucket = after(bucket)) {
      for (unsigned found = bucket->matches(tag_mask_, tag(hash)); found != 0; found &= found - 1) {
        const std::uint32_t index = index_in(bucket->entries[std::countr_zero(found)]);
        if (holds(index, node)) return {index, nullptr};
      }
      if (const unsigned free = bucket->vacancies())
        return {absent, bucket->entries + std::countr_zero(free)};
    }
  }

  // Without a branch: with no match, a full bucket sends the search on to the next one.
  void prefetch_candidates(Word hash) const {
    const Bucket* bucket = home(hash);
    const unsigned found = bucket->matches(tag_mask_, tag(hash));
    const auto candidate = [&](int entry) {
      return reinterpret_cast<Word>(stored(index_in(bucket->entries[entry])));
    };
    const Word matched = -Word{found != 0};
    const Word next = reinterpret_cast<Word>(bucket + (bucket->entries[7] != 0));
    const Word first = candidate(std::countr_zero(found | 0x80));
    const Word last = candidate(std::bit_width(found | 1) - 1) + words() * sizeof(Word) - 1;
    __builtin_prefetch(reinterpret_cast<const void*>((first & matched) | (next & ~matched)));
    __builtin_prefetch(reinterpret_cast<const void*>((last & matched) | (next & ~matched)));
  }

  template <class Visit>
  void for_each_prefetched(std::span<const Word> records, Visit visit) {
    constexpr std::size_t lag = 16;
    const std::size_t record_words = header_ + words();
    const std::size_t count = records.size() / record_words;
    std::array<Word, 4 * lag> ring;
    const auto hash = [&](std::size_t i) -> Word& { return ring[i % ring.size()]; };
    for (std::size_t i = 0; i < count + 2 * lag; ++i) {
      if (i < count) {
        hash(i) = hash_words(records.data() + i * record_words + header_, words());
        __builtin_prefetch(home(hash(i)));
      }
      // Early on, the differences wrap round and are too large.
      if (i - lag < count) prefetch_candidates(hash(i - lag));
      if (i - 2 * lag < count) visit(records.data() + (i - 2 * lag) * record_words, hash(i - 2 * lag));
    }
  }

  [[nodiscard]] int slot_bits_for(std::size_t nodes) const {
    int bits = slot_bits_;
    // Small tables skip a size: their memory matters less than the time to rebuild them.
    while (capacity(bits) < nodes) bits += bits < 20 ? 2 : 1;
    return bits;
  }

  void make_room(std::size_t more) {
    const std::size_t needed = count_ + more;
    const std::size_t bytes = needed * stride_ + sizeof(Word);
    if (bytes > arena_.size()) arena_.grow(2 * bytes);
    if (needed <= capacity(slot_bits_)) return;
    const int bits = slot_bits_for(needed);
    if (bits > max_slot_bits)
      throw Failure("more than 1.7 billion states on one thread; resume with more threads");
    rebuild(bits);
  }

  void rebuild(int slot_bits) {
    if (count_ > 0) std::memset(table_.data(), 0, sizeof(std::uint32_t) << slot_bits_);
    table_.grow(sizeof(std::uint32_t) << slot_bits);
    slot_bits_ = slot_bits;
    bucket_shift_ = 64 - (slot_bits - std::countr_zero(Bucket::size));
    last_bucket_ = home(~Word{0});
    tag_mask_ = UINT32_MAX << slot_bits;

    std::vector<Word> node(words());
    std::array<Word, batch> hashes;
    for (std::uint32_t first = 0; first < count_; first += batch) {
      const std::uint32_t count = std::min<std::uint32_t>(batch, count_ - first);
      for (std::uint32_t i = 0; i < count; ++i) {
        copy_node(first + i, node.data());
        hashes[i] = hash_words(node.data(), words());
        __builtin_prefetch(home(hashes[i]));
      }
      for (std::uint32_t i = 0; i < count; ++i) {
        Bucket* bucket = home(hashes[i]);
        while (bucket->vacancies() == 0) bucket = after(bucket);
        bucket->entries[std::countr_zero(bucket->vacancies())] = tag(hashes[i]) | (first + i + 1);
      }
    }
  }

  std::uint32_t header_;
  std::uint32_t words_;
  std::uint32_t stride_;
  Word last_mask_;
  Pages arena_;
  Pages table_;
  std::vector<std::uint32_t> depths_;
  std::uint32_t count_ = 0;
  int slot_bits_ = 0;
  int bucket_shift_ = 0;
  std::uint32_t tag_mask_ = 0;
  Bucket* last_bucket_ = nullptr;
};

}  // namespace

std::unique_ptr<VisitedSet> make_concrete_set(RecordFormat format, std::uint32_t node_bytes) {
  return with_width(format.node.fixed_words, [&](auto width) -> std::unique_ptr<VisitedSet> {
    return std::make_unique<ConcreteSet<width()>>(format, node_bytes);
  });
}

}  // namespace trawl
