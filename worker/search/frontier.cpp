#include "worker/search/frontier.hpp"

#include <algorithm>
#include <deque>
#include <random>

#include "common/node/records.hpp"

namespace trawl {
namespace {

class Queue final : public Frontier {
 public:
  Queue(RecordFormat format, SpillArea& spill, std::size_t max_bytes)
      : format_(format), spill_(spill), max_bytes_(max_bytes) {}

  void add(std::span<const Word> records) override {
    if (records.empty()) return;
    // A chunk never reallocates, since `take` hands out pointers into it.
    if (chunks_.empty() ||
        chunks_.back().records.size() + records.size() > chunks_.back().records.capacity()) {
      open_chunk(records.size());
    }
    chunks_.back().records.append(records);
    const std::uint64_t count = count_records(format_, records);
    chunks_.back().count += count;
    size_ += count;
  }

  std::span<const Word> take(std::size_t most) override {
    if (chunks_.front().count == 0) close_chunk();
    Chunk& chunk = chunks_.front();
    if (chunk.spilled != no_node) {
      std::swap(chunk.records, spare_);
      chunk.records.clear();
      spill_.read({std::exchange(chunk.spilled, no_node), chunk.count},
                  [&](std::span<const Word> piece) { chunk.records.append(piece); });
      bytes_ += chunk.records.capacity() * sizeof(Word);
    }
    const Word* const first = chunk.records.begin() + taken_words_;
    const std::uint64_t count = std::min(most, chunk.count);
    const Word* const last = skip_records(format_, first, count);
    taken_words_ += last - first;
    chunk.count -= count;
    size_ -= count;
    return {first, last};
  }

  void list(std::vector<NodeRange>& ranges) const override {
    std::size_t skipped = taken_words_;
    for (const Chunk& chunk : chunks_) {
      if (chunk.spilled != no_node) {
        ranges.insert(ranges.end(), chunk.spilled_ids.begin(), chunk.spilled_ids.end());
      } else {
        list_ids(chunk.records.words().subspan(skipped), ranges);
      }
      skipped = 0;
    }
  }

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  [[nodiscard]] std::size_t memory_bytes() const override { return bytes_; }

 private:
  static constexpr std::size_t chunk_words = std::size_t{1} << 15;

  struct Chunk {
    WordBuffer records;
    /// Not yet taken.
    std::uint64_t count = 0;
    NodeId spilled = no_node;
    std::vector<NodeRange> spilled_ids;
  };

  void list_ids(std::span<const Word> records, std::vector<NodeRange>& ranges) const {
    for (const Word* record : Records(format_, records)) append_id(ranges, record[0]);
  }

  void open_chunk(std::size_t words) {
    if (bytes_ > max_bytes_ && chunks_.size() > 1) {
      Chunk& full = chunks_.back();
      list_ids(full.records.words(), full.spilled_ids);
      full.spilled = spill_.write(SpillArea::frontier, full.records.words()).first;
      bytes_ -= full.records.capacity() * sizeof(Word);
      spare_ = std::move(full.records);
    }
    spare_.clear();
    spare_.room(std::max(words, chunk_words));
    bytes_ += spare_.capacity() * sizeof(Word);
    chunks_.push_back({std::move(spare_)});
  }

  void close_chunk() {
    bytes_ -= chunks_.front().records.capacity() * sizeof(Word);
    spare_ = std::move(chunks_.front().records);
    chunks_.pop_front();
    taken_words_ = 0;
  }

  RecordFormat format_;
  SpillArea& spill_;
  std::size_t max_bytes_;
  std::deque<Chunk> chunks_;
  WordBuffer spare_;
  std::size_t taken_words_ = 0;
  std::uint64_t size_ = 0;
  std::size_t bytes_ = 0;
};

class OrderedFrontier final : public Frontier {
 public:
  OrderedFrontier(RecordFormat format, SpillArea& spill, std::size_t max_bytes, Order order,
                  std::uint64_t seed, std::function<std::int64_t(const Word*)> weight)
      : format_(format),
        max_bytes_(max_bytes / 2),
        overflow_(format, spill, max_bytes / 2),
        order_(std::move(order)),
        weight_(std::move(weight)),
        random_(seed) {}

  void add(std::span<const Word> records) override {
    if (bytes_ > max_bytes_) return overflow_.add(records);
    // Siblings are numbered backwards, so that depth-first order takes a node's first child first.
    arrivals_.clear();
    for (const Word* record : Records(format_, records)) arrivals_.push_back(record);
    const std::int64_t first = sequence_;
    sequence_ += std::ssize(arrivals_);
    for (std::int64_t i = 0; i < std::ssize(arrivals_); ++i) {
      const Word* record = arrivals_[i];
      const Word* node = record + format_.header_words;
      const Arrival arrival{node, sequence_ - i, static_cast<std::int64_t>(random_() >> 1), weight_(node)};
      heap_.push_back({order_(arrival), first + i, {record, record + format_.size(record)}});
      bytes_ += heap_.back().bytes();
      std::push_heap(heap_.begin(), heap_.end());
    }
  }

  std::span<const Word> take(std::size_t most) override {
    if (heap_.empty()) add(overflow_.take(4096));
    taken_.clear();
    for (; most > 0 && !heap_.empty(); --most) {
      std::pop_heap(heap_.begin(), heap_.end());
      taken_.append(heap_.back().record);
      bytes_ -= heap_.back().bytes();
      heap_.pop_back();
    }
    return taken_.words();
  }

  void list(std::vector<NodeRange>& ranges) const override {
    for (const Entry& entry : heap_) append_id(ranges, entry.record[0]);
    overflow_.list(ranges);
  }

  [[nodiscard]] std::uint64_t size() const override { return heap_.size() + overflow_.size(); }
  [[nodiscard]] std::size_t memory_bytes() const override { return bytes_ + overflow_.memory_bytes(); }

 private:
  struct Entry {
    std::int64_t priority;
    std::int64_t age;
    std::vector<Word> record;

    bool operator<(const Entry& other) const {
      return std::pair(priority, other.age) < std::pair(other.priority, age);
    }
    [[nodiscard]] std::size_t bytes() const { return 2 * sizeof(Entry) + record.size() * sizeof(Word); }
  };

  RecordFormat format_;
  std::size_t max_bytes_;
  Queue overflow_;
  Order order_;
  std::function<std::int64_t(const Word*)> weight_;
  std::mt19937_64 random_;
  std::vector<Entry> heap_;
  std::vector<const Word*> arrivals_;
  WordBuffer taken_;
  std::int64_t sequence_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<Frontier> make_queue(RecordFormat format, SpillArea& spill, std::size_t max_bytes) {
  return std::make_unique<Queue>(format, spill, max_bytes);
}

std::unique_ptr<Frontier> make_ordered_frontier(RecordFormat format, SpillArea& spill, std::size_t max_bytes,
                                                Order order, std::uint64_t seed,
                                                std::function<std::int64_t(const Word*)> weight) {
  return std::make_unique<OrderedFrontier>(format, spill, max_bytes, std::move(order), seed,
                                           std::move(weight));
}

}  // namespace trawl
