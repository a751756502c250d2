#pragma once

#include <cstddef>

#include "partition/ownership.hpp"
#include "partition/pages.hpp"

namespace trawl {

/// A set of hashes that may claim some that it was never given. Each has its bits in one word.
class BloomFilter {
 public:
  explicit BloomFilter(std::size_t bytes) : words_(bytes / sizeof(Word) + 1) {
    pages_.grow(words_ * sizeof(Word));
  }

  void prefetch(Word hash) const { __builtin_prefetch(word(hash)); }
  void add(Word hash) { *word(hash) |= bits(hash); }
  [[nodiscard]] bool may_hold(Word hash) const { return (~*word(hash) & bits(hash)) == 0; }
  [[nodiscard]] std::size_t memory_bytes() const { return pages_.size(); }

 private:
  [[nodiscard]] Word* word(Word hash) const {
    return reinterpret_cast<Word*>(pages_.data()) +
           static_cast<Word>(static_cast<__uint128_t>(hash) * words_ >> 64);
  }
  static Word bits(Word hash) {
    const Word places = mix(hash, 0xA0761D6478BD642F);
    Word set = 0;
    for (int i = 0; i < 5; ++i) set |= Word{1} << (places >> 6 * i & 63);
    return set;
  }

  std::size_t words_;
  Pages pages_;
};

}  // namespace trawl
