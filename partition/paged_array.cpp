#include "partition/paged_array.hpp"

#include <algorithm>

namespace trawl {

PagedBytes::PagedBytes(std::size_t bytes, std::size_t max_bytes, const std::filesystem::path& folder) {
  constexpr std::size_t least_slots = 2;
  const std::size_t slots = std::max(max_bytes / (page_bytes + sizeof(Slot)), least_slots);
  memory_.grow(std::min(bytes, slots * page_bytes));
  if (bytes <= slots * page_bytes) return;
  file_.emplace(folder, bytes + page_bytes);
  for (std::uint64_t page = 0; page < slots; ++page) slots_.push_back({page, false});
}

std::byte* PagedBytes::page_in(std::size_t offset, bool to_change) {
  const std::uint64_t page = offset / page_bytes;
  const std::size_t place = page % slots_.size();
  const std::span memory(memory_.data() + place * page_bytes, page_bytes);
  Slot& slot = slots_[place];
  if (slot.page != page) {
    if (slot.changed) file_->write(slot.page * page_bytes, memory);
    file_->read(page * page_bytes, memory);
    slot = {page, false};
  }
  slot.changed = slot.changed || to_change;
  return &memory[offset % page_bytes];
}

}  // namespace trawl
