#pragma once

#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace trawl {

/// Half a cache line of a hash table's entries. They fill from the front, and zero is empty.
struct alignas(32) Bucket {
  static constexpr unsigned size = 8;
  std::uint32_t entries[size];

  /// Bit i is set if entry i, under `mask`, equals `wanted`.
  [[nodiscard]] unsigned matches(std::uint32_t mask, std::uint32_t wanted) const {
#ifdef __SSE2__
    const auto half = [&](unsigned first) {
      const __m128i loaded = _mm_load_si128(reinterpret_cast<const __m128i*>(entries + first));
      const __m128i masked = _mm_and_si128(loaded, _mm_set1_epi32(static_cast<int>(mask)));
      return _mm_movemask_ps(
          _mm_castsi128_ps(_mm_cmpeq_epi32(masked, _mm_set1_epi32(static_cast<int>(wanted)))));
    };
    return half(0) | half(4) << 4;
#else
    unsigned found = 0;
    for (unsigned i = 0; i < size; ++i) found |= unsigned{(entries[i] & mask) == wanted} << i;
    return found;
#endif
  }

  [[nodiscard]] unsigned vacancies() const { return matches(UINT32_MAX, 0); }
};

}  // namespace trawl
