#include "storage/byte_packing.hpp"

#include <array>
#include <bit>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace trawl {
namespace {

using Byte = std::uint8_t;

Byte* pack_portably(std::span<const Word> words, const Word* reference, Byte* masks, Byte* bytes) {
  for (Word word : words) {
    word ^= *reference++;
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

void unpack_portably(std::span<Word> words, const Byte* masks, const Byte* bytes) {
  for (Word& word : words) {
    word = 0;
    for (unsigned mask = *masks++; mask != 0; mask &= mask - 1) {
      word |= Word{*bytes++} << 8 * std::countr_zero(mask);
    }
  }
}

[[gnu::always_inline]] inline std::size_t count_bits(std::span<const Byte> masks) {
  std::size_t count = 0;
  for (Word eight = 0; masks.size() >= sizeof eight; masks = masks.subspan(sizeof eight)) {
    std::memcpy(&eight, masks.data(), sizeof eight);
    count += std::popcount(eight);
  }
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

[[gnu::target("sse4.2")]] Byte* pack_by_shuffles(std::span<const Word> words, const Word* reference,
                                                 Byte* masks, Byte* bytes) {
  for (const Word& word : words) {
    const __m128i value = _mm_xor_si128(_mm_loadu_si64(&word), _mm_loadu_si64(reference++));
    const Byte mask = ~_mm_movemask_epi8(_mm_cmpeq_epi8(value, _mm_setzero_si128()));
    _mm_storeu_si64(bytes, _mm_shuffle_epi8(value, _mm_loadu_si64(&shuffles.gather[mask])));
    bytes += std::popcount(mask);
    *masks++ = mask;
  }
  return bytes;
}

[[gnu::target("sse4.2")]] void unpack_by_shuffles(std::span<Word> words, const Byte* masks,
                                                  const Byte* bytes) {
  for (Word& word : words) {
    const Byte mask = *masks++;
    _mm_storeu_si64(&word, _mm_shuffle_epi8(_mm_loadu_si64(bytes), _mm_loadu_si64(&shuffles.scatter[mask])));
    bytes += std::popcount(mask);
  }
}

[[gnu::target("sse4.2")]] std::size_t count_by_instruction(std::span<const Byte> masks) {
  return count_bits(masks);
}

constexpr std::size_t vector_words = sizeof(__m512i) / sizeof(Word);

[[gnu::target("avx512bw,avx512vbmi2")]] Byte* pack_by_vectors(std::span<const Word> words,
                                                              const Word* reference, Byte* masks,
                                                              Byte* bytes) {
  std::size_t at = 0;
  for (; at + vector_words <= words.size(); at += vector_words) {
    const __m512i value =
        _mm512_xor_si512(_mm512_loadu_si512(&words[at]), _mm512_loadu_si512(reference + at));
    const Word mask = _mm512_test_epi8_mask(value, value);
    _mm512_storeu_si512(bytes, _mm512_maskz_compress_epi8(mask, value));
    bytes += std::popcount(mask);
    std::memcpy(masks + at, &mask, sizeof mask);
  }
  _mm256_zeroupper();
  return pack_by_shuffles(words.subspan(at), reference + at, masks + at, bytes);
}

[[gnu::target("avx512bw,avx512vbmi2")]] void unpack_by_vectors(std::span<Word> words, const Byte* masks,
                                                               const Byte* bytes) {
  std::size_t at = 0;
  for (Word mask = 0; at + vector_words <= words.size(); at += vector_words) {
    std::memcpy(&mask, masks + at, sizeof mask);
    _mm512_storeu_si512(&words[at], _mm512_maskz_expandloadu_epi8(mask, bytes));
    bytes += std::popcount(mask);
  }
  _mm256_zeroupper();
  unpack_by_shuffles(words.subspan(at), masks + at, bytes);
}

#endif

}  // namespace

std::vector<BytePacking> BytePacking::available() {
  std::vector<BytePacking> ways{{pack_portably, unpack_portably, count_bits}};
#ifdef __x86_64__
  if (__builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt")) {
    ways.push_back({pack_by_shuffles, unpack_by_shuffles, count_by_instruction});
  }
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2")) {
    ways.push_back({pack_by_vectors, unpack_by_vectors, count_by_instruction});
  }
#endif
  return ways;
}

}  // namespace trawl
