#pragma once

#include <cstdint>
#include <span>

#include "common/node/node.hpp"

namespace trawl {

/// Drops the zero bytes of words, and puts them back. Each word has a mask of the bytes that are kept.
///
/// Both directions move whole words, so `bytes` needs eight bytes of slack after the last one kept. They
/// return the end of the bytes that they wrote or read.
struct BytePacking {
  std::uint8_t* (*pack)(std::span<const Word> words, std::uint8_t* masks, std::uint8_t* bytes);
  const std::uint8_t* (*unpack)(std::span<Word> words, const std::uint8_t* masks, const std::uint8_t* bytes);
  /// The number of bytes that go with `masks`.
  std::size_t (*kept_bytes)(std::span<const std::uint8_t> masks);

  static BytePacking portable();
  /// The same bytes, by the quickest means that this processor has.
  static BytePacking fastest();
};

}  // namespace trawl
