#include "partition/pages.hpp"

#include <sys/mman.h>

#include <cstdint>

#include "common/errors.hpp"

namespace trawl {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

std::byte* checked(void* mapping) {
  if (mapping == MAP_FAILED) throw Failure("out of memory; resume with a lower --memory");
  return static_cast<std::byte*>(mapping);
}

std::byte* map_aligned(std::size_t bytes) {
  std::byte* const wide = checked(mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(wide) % huge_page;
  if (lead > 0) munmap(wide, lead);
  munmap(wide + lead + bytes, huge_page - lead);
  return wide + lead;
}

}  // namespace

Pages::~Pages() {
  if (data_ != nullptr) munmap(data_, size_);
}

void Pages::grow(std::size_t bytes) {
  const std::size_t unit = bytes < huge_page / 2 ? std::size_t{64} << 10 : huge_page;
  bytes = (bytes + unit - 1) / unit * unit;
  if (bytes <= size_) return;
  std::byte* const target = map_aligned(bytes);
  if (data_ != nullptr) checked(mremap(data_, size_, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, target));
  if (unit == huge_page) madvise(target, bytes, MADV_HUGEPAGE);
  data_ = target;
  size_ = bytes;
}

}  // namespace trawl
