#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include "common/node/node.hpp"

namespace trawl {

inline Word mix(Word value, Word multiplier) {
  const auto product = static_cast<__uint128_t>(value) * multiplier;
  return static_cast<Word>(product) ^ static_cast<Word>(product >> 64);
}

/// Not stored anywhere, so it may change between releases.
inline Word hash_words(const Word* words, std::size_t count) {
  Word hash = 0x243F6A8885A308D3;
  for (std::size_t i = 0; i < count; ++i) hash = mix(hash ^ words[i], 0x9E3779B97F4A7C15);
  return mix(hash, 0xD6E8FEB86659FD93);
}
inline Word hash_words(std::span<const Word> words) { return hash_words(words.data(), words.size()); }

/// The low bits of a key's hash name its virtual partition, and each lane owns one stretch of them.
inline constexpr int partition_bits = 16;
inline std::uint32_t owner_of(Word hash, std::uint32_t lanes) {
  return (hash & ((1U << partition_bits) - 1)) * lanes >> partition_bits;
}

/// Calls `body` with `words` as a compile-time constant if it is small, and else with the constant 0.
/// Loops over short nodes are about twice as fast unrolled.
template <class Body>
decltype(auto) with_width(std::uint32_t words, Body&& body) {
  switch (words) {
    case 1: return body(std::integral_constant<std::uint32_t, 1>{});
    case 2: return body(std::integral_constant<std::uint32_t, 2>{});
    case 3: return body(std::integral_constant<std::uint32_t, 3>{});
    case 4: return body(std::integral_constant<std::uint32_t, 4>{});
    case 5: return body(std::integral_constant<std::uint32_t, 5>{});
    case 6: return body(std::integral_constant<std::uint32_t, 6>{});
    default: return body(std::integral_constant<std::uint32_t, 0>{});
  }
}

}  // namespace trawl
