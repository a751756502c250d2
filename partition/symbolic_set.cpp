#include <algorithm>
#include <unordered_map>

#include "common/errors.hpp"
#include "common/node/records.hpp"
#include "partition/ownership.hpp"
#include "partition/pages.hpp"
#include "partition/visited_set.hpp"

namespace trawl {
namespace {

/// Nodes of any length. An equal node is found by its hash; a cover among the nodes with the same key.
class SymbolicSet final : public VisitedSet {
 public:
  SymbolicSet(RecordFormat format, Covers covers) : format_(format), covers_(std::move(covers)) {}

  void admit(std::span<const Word> records, Admitted& out) override { add(records, out, true); }
  void restore(std::span<const Word> records, Admitted& out) override { add(records, out, false); }

  void locate(std::span<const Word> records, bool or_cover, std::vector<std::uint32_t>& indices) override {
    for (const Word* record : Records(format_, records)) {
      const auto node = format_.node.words(record + format_.header_words);
      const Word entry = slot(node, hash_words(node));
      indices.push_back(entry != 0 || !or_cover ? index_in(entry) : find_cover(node.data(), UINT32_MAX));
    }
  }

  bool superseded(const Word* node) override {
    const auto key = format_.node.key(node);
    const auto group = same_key_.find(hash_words(key));
    if (group == same_key_.end()) return false;
    const std::uint32_t own = index_in(slot(format_.node.words(node), hash_words(format_.node.words(node))));
    // In an endless graph, handing on without limit could put a node's children off for ever.
    constexpr std::uint8_t max_handovers = 16;
    if (own == absent || handovers_[own] == max_handovers) return false;
    for (auto later = group->second.rbegin(); later != group->second.rend() && *later > own; ++later) {
      if (!std::ranges::equal(key, format_.node.key(stored(*later))) || !covers_(stored(*later), node))
        continue;
      handovers_[*later] = std::max<std::uint8_t>(handovers_[*later], handovers_[own] + 1);
      std::erase(group->second, own);
      return true;
    }
    return false;
  }

  void append_node(std::uint32_t index, WordBuffer& out) const override {
    out.append(format_.node.words(stored(index)));
  }
  [[nodiscard]] std::uint32_t size() const override { return offsets_.size(); }
  std::uint32_t& depth(std::uint32_t index) override { return depths_[index]; }
  [[nodiscard]] std::size_t memory_bytes(std::uint64_t /*more*/) const override {
    constexpr std::size_t bytes_per_key = 96;
    return (used_ + 2 * table_.size() + 2 * offsets_.capacity()) * sizeof(Word) +
           same_key_.size() * bytes_per_key;
  }

 private:
  static constexpr Word index_mask = UINT32_MAX;

  /// `absent` for an empty entry.
  static std::uint32_t index_in(Word entry) { return (entry & index_mask) - 1; }
  [[nodiscard]] Word* stored(std::uint32_t index) const {
    return reinterpret_cast<Word*>(arena_.data()) + offsets_[index];
  }

  /// An entry is the top half of the hash, and the index plus one.
  Word& slot(std::span<const Word> node, Word hash) {
    for (Word at = hash >> 32;; ++at) {
      Word& entry = table_[at & (table_.size() - 1)];
      if (entry == 0) return entry;
      if ((entry ^ hash) <= index_mask &&
          std::ranges::equal(node, format_.node.words(stored(index_in(entry))))) {
        return entry;
      }
    }
  }

  std::uint32_t find_cover(const Word* node, std::uint32_t depth) {
    const auto key = format_.node.key(node);
    const auto group = same_key_.find(hash_words(key));
    if (group == same_key_.end()) return absent;
    // Later nodes were not covered by earlier ones, so they tend to be the larger sets.
    for (auto index = group->second.rbegin(); index != group->second.rend(); ++index) {
      const Word* cover = stored(*index);
      if (format_.has_depth() && depths_[*index] > depth) continue;
      if (std::ranges::equal(key, format_.node.key(cover)) && covers_(cover, node)) return *index;
    }
    return absent;
  }

  void add(std::span<const Word> records, Admitted& out, bool seek_cover) {
    for (const Word* record : Records(format_, records)) {
      const auto node = format_.node.words(record + format_.header_words);
      const std::span whole(record, format_.size(record));
      const Word hash = hash_words(node);
      Word& entry = slot(node, hash);
      if (entry != 0) {
        if (format_.has_depth()) lower(depths_[index_in(entry)], whole, out);
      } else if (!seek_cover || find_cover(node.data(), format_.has_depth() ? record[1] : 0) == absent) {
        entry = (hash & ~index_mask) | (size() + 1);
        if (format_.has_depth()) depths_.push_back(record[1]);
        out.fresh.append(whole);
        keep(node);
      }
    }
  }

  void keep(std::span<const Word> node) {
    if (size() >= INT32_MAX)
      throw Failure("more than 2 billion contexts on one thread; resume with more threads");
    handovers_.push_back(0);
    if (covers_) same_key_[hash_words(format_.node.key(node.data()))].push_back(size());
    const std::size_t bytes = (used_ + node.size()) * sizeof(Word);
    if (bytes > arena_.size()) arena_.grow(2 * bytes);
    offsets_.push_back(std::exchange(used_, used_ + node.size()));
    std::ranges::copy(node, stored(size() - 1));
    if (size() <= table_.size() / 2) return;
    for (const Word entry : std::exchange(table_, std::vector<Word>(2 * table_.size()))) {
      if (entry != 0) slot(format_.node.words(stored(index_in(entry))), entry) = entry;
    }
  }

  RecordFormat format_;
  Covers covers_;
  Pages arena_;
  std::size_t used_ = 0;
  std::vector<std::size_t> offsets_;
  std::vector<std::uint32_t> depths_;
  /// The longest chain of nodes that have left their expansion to this one.
  std::vector<std::uint8_t> handovers_;
  std::vector<Word> table_ = std::vector<Word>(256);
  std::unordered_map<Word, std::vector<std::uint32_t>> same_key_;
};

}  // namespace

std::unique_ptr<VisitedSet> make_symbolic_set(RecordFormat format, Covers covers) {
  return std::make_unique<SymbolicSet>(format, std::move(covers));
}

}  // namespace trawl
