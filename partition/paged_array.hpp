#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "partition/pages.hpp"
#include "storage/scratch_file.hpp"

namespace trawl {

/// Zeroed bytes, of which at most `max_bytes` are in memory and the rest in a scratch file in `folder`.
/// Each page has one place in memory, so any stretch of up to `window()` bytes stays there while it is used.
/// A mapped file would be simpler, but its pages would count against the process without a bound.
class PagedBytes {
 public:
  static constexpr std::size_t page_bytes = 1024;

  PagedBytes(std::size_t bytes, std::size_t max_bytes, const std::filesystem::path& folder);

  /// Valid up to the end of its page, and until the next call.
  std::byte* at(std::size_t offset, bool to_change) {
    return file_ ? page_in(offset, to_change) : memory_.data() + offset;
  }
  [[nodiscard]] std::size_t window() const { return file_ ? (slots_.size() - 1) * page_bytes : SIZE_MAX; }
  [[nodiscard]] std::size_t memory_bytes() const { return memory_.size() + slots_.size() * sizeof(Slot); }

 private:
  struct Slot {
    std::uint64_t page : 63;
    bool changed : 1;
  };
  std::byte* page_in(std::size_t offset, bool to_change);

  Pages memory_;
  std::optional<ScratchFile> file_;
  std::vector<Slot> slots_;
};

/// An array in PagedBytes. A reference into it is valid until the next access to another element.
template <class T>
class PagedArray {
  static_assert(PagedBytes::page_bytes % sizeof(T) == 0);

 public:
  PagedArray(std::size_t count, std::size_t max_bytes, const std::filesystem::path& folder)
      : bytes_(count * sizeof(T), max_bytes, folder) {}

  T& operator[](std::size_t index) { return *reinterpret_cast<T*>(bytes_.at(index * sizeof(T), true)); }
  T get(std::size_t index) { return *reinterpret_cast<T*>(bytes_.at(index * sizeof(T), false)); }
  /// So many consecutive elements can be used in any order without touching the disk twice.
  [[nodiscard]] std::size_t window() const { return bytes_.window() / sizeof(T); }
  [[nodiscard]] std::size_t memory_bytes() const { return bytes_.memory_bytes(); }

 private:
  PagedBytes bytes_;
};

}  // namespace trawl
