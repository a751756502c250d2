#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/node/node.hpp"

namespace trawl {

/// Drops the zero bytes of words, and puts them back. Each word has a mask of the bytes that are kept.
///
/// Both directions move many bytes at once, so `bytes` needs slack after the last one kept.
struct BytePacking {
  static constexpr std::size_t slack_to_pack = 64;
  static constexpr std::size_t slack_to_unpack = 8;

  /// Packs each word XORed with its counterpart in `reference`. Returns the end of the bytes.
  std::uint8_t* (*pack)(std::span<const Word> words, const Word* reference, std::uint8_t* masks,
                        std::uint8_t* bytes);
  /// Leaves the XOR for the caller to undo.
  void (*unpack)(std::span<Word> words, const std::uint8_t* masks, const std::uint8_t* bytes);
  /// The number of bytes that go with `masks`.
  std::size_t (*kept_bytes)(std::span<const std::uint8_t> masks);

  /// The ways that this processor has, fastest last. All give the same bytes.
  static std::vector<BytePacking> available();
};

}  // namespace trawl
