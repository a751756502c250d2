#pragma once

#include <cstddef>

namespace trawl {

/// Zeroed memory straight from the kernel, on huge pages once it is large. It grows without copying.
class Pages {
 public:
  Pages() = default;
  ~Pages();
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;

  /// Keeps the contents, but may move them. Throws Failure if the system refuses.
  void grow(std::size_t bytes);

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace trawl
