#include "storage/byte_packing.hpp"

#include <array>
#include <bit>

#ifdef __x86_64__
#include <nmmintrin.h>
#endif

namespace trawl {
namespace {

using Byte = std::uint8_t;

Byte* pack_portably(std::span<const Word> words, Byte* masks, Byte* bytes) {
  for (const Word word : words) {
    unsigned mask = 0;
    for (int place = 0; place < 8; ++place) {
      const Byte byte = word >> 8 * place;
      const unsigned kept = byte != 0 ? 1 : 0;
      *bytes = byte;
      bytes += kept;
      mask |= kept << place;
    }
    *masks++ = mask;
  }
  return bytes;
}

const Byte* unpack_portably(std::span<Word> words, const Byte* masks, const Byte* bytes) {
  for (Word& word : words) {
    word = 0;
    for (unsigned mask = *masks++; mask != 0; mask &= mask - 1) {
      word |= Word{*bytes++} << 8 * std::countr_zero(mask);
    }
  }
  return bytes;
}

[[gnu::always_inline]] inline std::size_t count_bits(std::span<const Byte> masks) {
  std::size_t count = 0;
  for (const Byte mask : masks) count += std::popcount(mask);
  return count;
}

#ifdef __x86_64__

// Byte shuffles rather than pext and pdep, which take hundreds of cycles on AMD processors before Zen 3.
struct Shuffles {
  std::array<std::array<Byte, 8>, 256> gather;
  std::array<std::array<Byte, 8>, 256> scatter;
};

constexpr Shuffles shuffles = [] {
  constexpr Byte to_zero = 0x80;
  Shuffles tables{};
  for (unsigned mask = 0; mask < 256; ++mask) {
    tables.scatter[mask].fill(to_zero);
    Byte kept = 0;
    for (Byte place = 0; place < 8; ++place) {
      if ((mask >> place & 1) == 0) continue;
      tables.gather[mask][kept] = place;
      tables.scatter[mask][place] = kept++;
    }
  }
  return tables;
}();

[[gnu::target("sse4.2")]] Byte* pack_by_shuffles(std::span<const Word> words, Byte* masks, Byte* bytes) {
  for (const Word& word : words) {
    const __m128i value = _mm_loadu_si64(&word);
    const Byte mask = ~_mm_movemask_epi8(_mm_cmpeq_epi8(value, _mm_setzero_si128()));
    _mm_storeu_si64(bytes, _mm_shuffle_epi8(value, _mm_loadu_si64(&shuffles.gather[mask])));
    bytes += std::popcount(mask);
    *masks++ = mask;
  }
  return bytes;
}

[[gnu::target("sse4.2")]] const Byte* unpack_by_shuffles(std::span<Word> words, const Byte* masks,
                                                         const Byte* bytes) {
  for (Word& word : words) {
    const Byte mask = *masks++;
    _mm_storeu_si64(&word, _mm_shuffle_epi8(_mm_loadu_si64(bytes), _mm_loadu_si64(&shuffles.scatter[mask])));
    bytes += std::popcount(mask);
  }
  return bytes;
}

[[gnu::target("sse4.2")]] std::size_t count_by_instruction(std::span<const Byte> masks) {
  return count_bits(masks);
}

#endif

}  // namespace

BytePacking BytePacking::portable() { return {pack_portably, unpack_portably, count_bits}; }

BytePacking BytePacking::fastest() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt")) {
    return {pack_by_shuffles, unpack_by_shuffles, count_by_instruction};
  }
#endif
  return portable();
}

}  // namespace trawl
