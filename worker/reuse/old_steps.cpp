#include "worker/reuse/old_steps.hpp"

#include "common/errors.hpp"
#include "common/node/layout.hpp"
#include "storage/search_folder.hpp"

namespace trawl {

OldSteps::OldSteps(const Start& start, std::size_t max_bytes) {
  std::size_t count = 0;
  for (;;) {
    const auto folder =
        std::filesystem::path(start.folder) / versions_folder / std::to_string(versions_.size());
    std::optional<CarryOver> carry_over = CarryOver::read(folder);
    if (!carry_over) break;
    std::optional<Model> model;
    try {
      if (!carry_over->written_alike || !carry_over->stale_spots.empty())
        model = SearchFolder(folder).job().model;
    } catch (const Failure&) {
      break;
    }
    const NodeFormat format = node_format(model ? *model : start.job.model);
    versions_.push_back({std::move(*carry_over), StepFiles(folder / steps_folder), std::move(model), format});
    for (const StepChunk& chunk : versions_.back().files.chunks())
      count += std::min<std::size_t>(chunk.words[0], chunk.words.size());
  }
  count = std::min(count, max_bytes / sizeof(Slot) * 2 / 3);
  slots_.resize(count * 3 / 2 + 1);
  for (std::uint32_t version = 0; version < versions_.size(); ++version) {
    for (const StepChunk& chunk : versions_[version].files.chunks()) {
      if (size_ < count && chunk.intact()) add(chunk.words, version, count);
    }
  }
}

// A chunk starts with the number of its entries. One that they do not fit is left out.
void OldSteps::add(std::span<const Word> chunk, std::uint32_t version, std::size_t most) {
  std::vector<std::pair<StepEntry, Word>> entries;
  for (StepEntry entry{chunk.data() + 1}; entries.size() < std::min(chunk[0], most - size_);
       entry = {entry.end()}) {
    const Word* const last = chunk.data() + chunk.size();
    const NodeFormat format = versions_[version].format;
    if (last - entry.start < 2 || entry.size() > static_cast<std::size_t>(last - entry.start)) return;
    if (entry.size() <= format.size(entry.node())) return;
    entries.emplace_back(entry, hash_words(format.words(entry.node())));
    prefetch(entries.back().second);
  }
  for (const auto& [entry, hash] : entries) {
    std::size_t at = home(hash);
    // A tree can hold one node very many times, and one entry of each version serves them all.
    bool repeated = false;
    for (; slots_[at].entry != nullptr && !repeated; at = next(at)) {
      const Slot& other = slots_[at];
      repeated = other.tag == tag(hash, entry.kind()) && other.version == version &&
                 std::equal(entry.start, entry.end(), other.entry, StepEntry{other.entry}.end());
    }
    if (repeated) continue;
    slots_[at] = {entry.start, tag(hash, entry.kind()), version};
    ++size_;
  }
}

}  // namespace trawl
