#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "common/node/node.hpp"

namespace trawl {

/// A growing run of words that, unlike a vector, lets a producer write first and say how much afterwards.
class WordBuffer {
 public:
  WordBuffer() = default;
  WordBuffer(WordBuffer&& other) noexcept { *this = std::move(other); }
  WordBuffer& operator=(WordBuffer&& other) noexcept {
    words_ = std::move(other.words_);
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, 0);
    return *this;
  }

  /// Makes room for `count` more words and returns where they go. Earlier pointers may dangle after it.
  Word* room(std::size_t count) {
    if (size_ + count > capacity_) [[unlikely]] {
      capacity_ = std::max(size_ + count, 2 * capacity_);
      auto larger = std::make_unique_for_overwrite<Word[]>(capacity_);
      std::copy_n(words_.get(), size_, larger.get());
      words_ = std::move(larger);
    }
    return end();
  }
  /// Ends the contents at `last`, which lies within the room made.
  void end_at(const Word* last) { size_ = last - words_.get(); }
  void push(Word word) { *room(1) = word, ++size_; }
  void append(std::span<const Word> words) {
    end_at(std::copy(words.begin(), words.end(), room(words.size())));
  }
  void clear() { size_ = 0; }

  [[nodiscard]] Word* begin() const { return words_.get(); }
  [[nodiscard]] Word* end() const { return words_.get() + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::span<const Word> words() const { return {begin(), size_}; }

 private:
  std::unique_ptr<Word[]> words_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace trawl
