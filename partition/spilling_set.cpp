#include "partition/spilling_set.hpp"

#include <optional>

#include "common/node/records.hpp"
#include "partition/bloom_filter.hpp"

namespace trawl {
namespace {

/// Recent nodes are in memory. Older ones are on disk, and summed up in a Bloom filter.
///
/// A node that is not recent and that the filter does not know is surely new, and goes on at once. The rest
/// are suspects: nearly all are duplicates, so the search loses little by waiting until one pass over the
/// disk settles them together. Plain delayed duplicate detection would need such a pass for every level.
class SpillingSet final : public VisitedSet {
 public:
  SpillingSet(RecordFormat format, SpillArea& spill, std::size_t max_bytes,
              std::function<std::unique_ptr<VisitedSet>()> make_set)
      : format_(format),
        spill_(spill),
        max_bytes_(max_bytes),
        make_set_(std::move(make_set)),
        recent_(make_set_()) {}

  void admit(std::span<const Word> records, Admitted& out) override {
    if (!fits(records)) spill_recent(out);
    if (!older_) return recent_->admit(records, out);
    arrivals_.clear();
    recent_->admit(records, arrivals_);
    sort_arrivals(out);
  }

  void restore(std::span<const Word> records, Admitted& out) override {
    if (!fits(records)) spill_recent(out);
    recent_->restore(records, out);
    if (older_) suspected_.resize(recent_->size());
  }

  void settle(Admitted& out) override {
    if (suspect_count_ == 0) return;
    const std::vector<std::uint32_t> depths = spilled_depths();
    indices_.clear();
    recent_->locate(suspects_.words(), false, indices_);
    on_disk_.resize(recent_->size());
    auto index = indices_.begin();
    // A suspect that was met again at a lower depth stands here twice, and only the lower one counts.
    for (const Word* record : Records(format_, suspects_.words())) {
      const std::uint32_t at = *index++;
      if (!suspected_[at] || (format_.has_depth() && record[1] != recent_->depth(at))) continue;
      suspected_[at] = false;
      std::uint32_t depth = depths[at];
      if (depth == absent) {
        out.fresh.append({record, format_.size(record)});
      } else if (!format_.has_depth()) {
        on_disk_[at] = true;
      } else {
        lower(depth, {record, format_.size(record)}, out);
        recent_->depth(at) = depth;
      }
    }
    suspects_ = {};
    suspect_count_ = 0;
  }

  void locate(std::span<const Word> records, bool or_cover, std::vector<std::uint32_t>& indices) override {
    recent_->locate(records, or_cover, indices);
  }
  void append_node(std::uint32_t index, WordBuffer& out) const override { recent_->append_node(index, out); }
  // A suspect may turn out to be known, and so never be expanded.
  bool superseded(const Word* node) override { return !older_ && recent_->superseded(node); }
  void expect(std::uint64_t count) override {
    if (recent_->memory_bytes(count) <= max_bytes_) recent_->expect(count);
  }
  std::uint32_t& depth(std::uint32_t index) override { return recent_->depth(index); }
  [[nodiscard]] std::uint64_t unsettled() const override { return suspect_count_; }
  [[nodiscard]] bool spilled() const override { return older_.has_value(); }
  [[nodiscard]] std::uint32_t size() const override { return recent_->size(); }
  [[nodiscard]] std::size_t memory_bytes(std::uint64_t more) const override {
    if (!older_) return recent_->memory_bytes(more);
    // Suspects count twice, for their buffer's growth and for the records that settling gives. Settling also
    // takes a filter and an index for each suspect, and a depth and two bits for each recent node.
    return recent_->memory_bytes(more) + older_->memory_bytes() + 2 * suspects_.capacity() * sizeof(Word) +
           suspect_count_ * 3 * sizeof(std::uint32_t) + std::size_t{recent_->size()} * 5;
  }

 private:
  static constexpr std::size_t block_words = std::size_t{1} << 15;
  static constexpr std::uint32_t max_recent = 1'600'000'000;

  [[nodiscard]] bool fits(std::span<const Word> records) const {
    const std::size_t most = records.size() / (format_.header_words + std::max(format_.node.fixed_words, 1U));
    constexpr std::uint32_t least_recent = 1024;
    return recent_->size() < least_recent ||
           (memory_bytes(most) <= max_bytes_ && recent_->size() < max_recent);
  }

  [[nodiscard]] Word hash(const Word* record) const {
    return hash_words(format_.node.words(record + format_.header_words));
  }

  /// Leaves the hashes of `records` in `hashes_`, with their words of `filter` on the way to the cache.
  void prefetch(std::span<const Word> records, const BloomFilter& filter) {
    hashes_.clear();
    for (const Word* record : Records(format_, records)) {
      hashes_.push_back(hash(record));
      filter.prefetch(hashes_.back());
    }
  }

  void suspect(const Word* record) {
    suspects_.append({record, format_.size(record)});
    ++suspect_count_;
  }

  void sort_arrivals(Admitted& out) {
    prefetch(arrivals_.fresh.words(), *older_);
    auto next = hashes_.begin();
    for (const Word* record : Records(format_, arrivals_.fresh.words())) {
      suspected_.push_back(older_->may_hold(*next++));
      if (suspected_.back()) {
        suspect(record);
      } else {
        out.fresh.append({record, format_.size(record)});
      }
    }
    indices_.clear();
    recent_->locate(arrivals_.lowered.words(), false, indices_);
    std::size_t i = 0;
    for (const Word* record : Records(format_, arrivals_.lowered.words())) {
      const std::uint32_t at = indices_[i];
      std::uint32_t former = arrivals_.former_depths[i++];
      if (suspected_[at]) {
        suspect(record);
      } else {
        lower(former, {record, format_.size(record)}, out);
      }
    }
  }

  /// For each suspect, by its index, the least depth at which the disk holds it (0 without depths), or
  /// `absent`.
  std::vector<std::uint32_t> spilled_depths() {
    BloomFilter wanted(4 * suspect_count_);
    for (const Word* record : Records(format_, suspects_.words())) wanted.add(hash(record));
    std::vector<std::uint32_t> depths(recent_->size(), absent);
    WordBuffer likely;
    read_spilled(0, [&](std::span<const Word> records) {
      likely.clear();
      prefetch(records, wanted);
      auto next = hashes_.begin();
      for (const Word* record : Records(format_, records)) {
        if (wanted.may_hold(*next++)) likely.append({record, format_.size(record)});
      }
      indices_.clear();
      recent_->locate(likely.words(), false, indices_);
      auto index = indices_.begin();
      for (const Word* record : Records(format_, likely.words())) {
        const std::uint32_t at = *index++;
        if (at != absent)
          depths[at] = std::min<std::uint32_t>(depths[at], format_.has_depth() ? record[1] : 0);
      }
    });
    return depths;
  }

  void read_spilled(std::uint64_t first, const std::function<void(std::span<const Word>)>& visit) {
    spill_.read({node_id(SpillArea::visited, first), spilled_count_ - first}, visit);
  }

  void spill_recent(Admitted& out) {
    settle(out);
    const std::uint64_t first_new = spilled_count_;
    on_disk_.resize(recent_->size());
    WordBuffer block;
    for (std::uint32_t index = 0; index < recent_->size(); ++index) {
      if (!on_disk_[index]) {
        block.push(0);
        if (format_.has_depth()) block.push(recent_->depth(index));
        recent_->append_node(index, block);
      }
      if (block.empty() || (block.size() < block_words && index + 1 < recent_->size())) continue;
      spilled_count_ += spill_.write(SpillArea::visited, block.words()).count;
      block.clear();
    }
    // The filter is filled from the disk, since at first there is no room for it beside the recent nodes.
    recent_.reset();
    recent_ = make_set_();
    suspected_.clear();
    on_disk_.clear();
    if (!older_) older_.emplace(max_bytes_ / 3);
    read_spilled(first_new, [&](std::span<const Word> records) {
      prefetch(records, *older_);
      for (const Word hash : hashes_) older_->add(hash);
    });
  }

  RecordFormat format_;
  SpillArea& spill_;
  std::size_t max_bytes_;
  std::function<std::unique_ptr<VisitedSet>()> make_set_;
  std::unique_ptr<VisitedSet> recent_;
  std::optional<BloomFilter> older_;
  std::uint64_t spilled_count_ = 0;

  WordBuffer suspects_;
  std::uint64_t suspect_count_ = 0;
  /// By index among the recent nodes.
  std::vector<bool> suspected_;
  std::vector<bool> on_disk_;

  Admitted arrivals_;
  std::vector<Word> hashes_;
  std::vector<std::uint32_t> indices_;
};

}  // namespace

std::unique_ptr<VisitedSet> make_spilling_set(RecordFormat format, SpillArea& spill, std::size_t max_bytes,
                                              std::function<std::unique_ptr<VisitedSet>()> make_set) {
  return std::make_unique<SpillingSet>(format, spill, max_bytes, std::move(make_set));
}

}  // namespace trawl
