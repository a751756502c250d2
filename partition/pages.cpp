#include "partition/pages.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

#include "common/errors.hpp"

namespace trawl {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

[[noreturn]] void run_out() { throw Failure("out of memory; resume with a lower --memory"); }

std::byte* map_aligned(std::size_t bytes) {
  void* const mapping = mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) run_out();
  auto* const wide = static_cast<std::byte*>(mapping);
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(wide) % huge_page;
  if (lead > 0) munmap(wide, lead);
  munmap(wide + lead + bytes, huge_page - lead);
  return wide + lead;
}

/// Asks the kernel itself. UCX, which most clusters' MPI loads, replaces `mremap`, and older ones lose its
/// last argument. MPI never sees these pages, so UCX need not know that they move.
void move_pages(std::byte* from, std::size_t old_bytes, std::byte* to, std::size_t new_bytes) {
  const long flags = MREMAP_MAYMOVE | MREMAP_FIXED;
  if (syscall(SYS_mremap, from, old_bytes, new_bytes, flags, to) == -1) run_out();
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
  if (data_ != nullptr) move_pages(data_, size_, target, bytes);
  if (unit == huge_page) madvise(target, bytes, MADV_HUGEPAGE);
  data_ = target;
  size_ = bytes;
}

}  // namespace trawl
