#pragma once

#include "storage/sealed_file.hpp"

namespace trawl {

/// Removes `count` rows of `width` words from the front of `words`. Throws DamagedFile if there are fewer.
inline std::span<const Word> take_words(std::span<const Word>& words, Word count, std::size_t width = 1) {
  if (count > words.size() / width) throw DamagedFile("a stored file is damaged: it ends within a list");
  return std::exchange(words, words.subspan(count * width)).first(count * width);
}

/// Likewise, for rows that follow their count.
inline std::span<const Word> take_list(std::span<const Word>& words, std::size_t width = 1) {
  return take_words(words, take_words(words, 1)[0], width);
}

}  // namespace trawl
