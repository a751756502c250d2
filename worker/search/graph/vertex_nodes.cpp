#include "worker/search/graph/vertex_nodes.hpp"

#include "common/node/records.hpp"
#include "partition/paged_array.hpp"
#include "partition/spill_area.hpp"
#include "worker/search/archivist.hpp"

namespace trawl {
namespace {

class NodesInMemory final : public VertexNodes {
 public:
  NodesInMemory(RecordFormat format, std::unique_ptr<VisitedSet> set)
      : format_(format), set_(std::move(set)) {}

  void append_node(std::uint32_t vertex, WordBuffer& out) override { set_->append_node(vertex, out); }

  void locate(std::span<const Word> records, const Found& found) override {
    indices_.clear();
    set_->locate(records, true, indices_);
    auto vertex = indices_.begin();
    for (const Word* record : Records(format_, records)) found(*vertex++, record[0]);
  }

  [[nodiscard]] bool on_disk() const override { return false; }
  [[nodiscard]] std::size_t memory_bytes() const override { return set_->memory_bytes(0); }

 private:
  RecordFormat format_;
  std::unique_ptr<VisitedSet> set_;
  std::vector<std::uint32_t> indices_;
};

class NodesOnDisk final : public VertexNodes {
 public:
  NodesOnDisk(NodeShelf shelf, const NodeIds& ids, std::size_t max_bytes)
      : shelf_(std::move(shelf)),
        ids_(ids),
        max_bytes_(max_bytes),
        format_(record_format(shelf_.start.job)),
        segments_(segments_so_far(shelf_.start, shelf_.self, shelf_.lanes)),
        stored_(shelf_.start.folder, shelf_.start.job, segments_) {
    stored_.attach(own_database, shelf_.own);
  }

  void append_node(std::uint32_t vertex, WordBuffer& out) override {
    out.append(stored_.find(ids_[vertex]).second);
  }

  void locate(std::span<const Word> records, const Found& /*found*/) override {
    block_.append(records);
    if (block_.size() >= block_words) write_block();
  }

  void settle(const Found& found) override {
    write_block();
    if (waiting_count_ == 0) return;
    PagedArray<Word> answered(waiting_count_ / 64 + 1, 0, shelf_.start.folder);
    std::uint32_t next = 0;
    do {
      const Part part = load_from(next);
      pass_by(part, next == ids_.size(), answered, found);
    } while (next < ids_.size());
    waiting_.reset();
    waiting_count_ = 0;
  }

  [[nodiscard]] bool on_disk() const override { return true; }
  [[nodiscard]] std::size_t memory_bytes() const override { return 0; }

 private:
  static constexpr std::size_t block_words = std::size_t{1} << 15;

  struct Part {
    std::unique_ptr<VisitedSet> set;
    /// By index in the set. Under a depth bound a node may be stored twice, so the two need not keep step.
    std::vector<std::uint32_t> vertices;
  };

  void write_block() {
    if (block_.empty()) return;
    if (!waiting_) {
      waiting_.emplace(std::filesystem::path(shelf_.start.folder) / ("steps-" + std::to_string(shelf_.self)),
                       format_);
    }
    waiting_count_ += waiting_->write(SpillArea::frontier, block_.words()).count;
    block_.clear();
  }

  Part load_from(std::uint32_t& next) {
    constexpr std::uint32_t batch = 256;
    Part part{shelf_.make_set()};
    WordBuffer records;
    Admitted admitted;
    // The list of vertices counts three times, for the moment at which it grows.
    const auto bytes = [&] {
      return part.set->memory_bytes(batch) + 3 * sizeof(next) * part.vertices.size();
    };
    do {
      records.clear();
      for (std::uint32_t count = 0; count < batch && next < ids_.size(); ++count, ++next) {
        records.push(next);
        if (format_.has_depth()) records.push(0);
        append_node(next, records);
      }
      admitted.clear();
      part.set->restore(records.words(), admitted);
      for (const Word* record : Records(format_, admitted.fresh.words())) part.vertices.push_back(record[0]);
    } while (next < ids_.size() && bytes() <= max_bytes_);
    return part;
  }

  void pass_by(const Part& part, bool last, PagedArray<Word>& answered, const Found& found) {
    std::uint64_t number = 0;
    WordBuffer open;
    std::vector<std::uint64_t> numbers;
    std::vector<std::uint32_t> indices;
    waiting_->read({node_id(SpillArea::frontier, 0), waiting_count_}, [&](std::span<const Word> records) {
      open.clear();
      numbers.clear();
      for (const Word* record : Records(format_, records)) {
        if ((answered.get(number / 64) >> number % 64 & 1) == 0) {
          open.append({record, format_.size(record)});
          numbers.push_back(number);
        }
        ++number;
      }
      indices.clear();
      part.set->locate(open.words(), true, indices);
      std::size_t i = 0;
      for (const Word* record : Records(format_, open.words())) {
        if (indices[i] != VisitedSet::absent) {
          answered[numbers[i] / 64] |= Word{1} << numbers[i] % 64;
          found(part.vertices[indices[i]], record[0]);
        } else if (last) {
          found(VisitedSet::absent, record[0]);
        }
        ++i;
      }
    });
  }

  NodeShelf shelf_;
  const NodeIds& ids_;
  std::size_t max_bytes_;
  RecordFormat format_;
  std::vector<Segment> segments_;
  StoredNodes stored_;
  WordBuffer block_;
  std::optional<SpillArea> waiting_;
  std::uint64_t waiting_count_ = 0;
};

}  // namespace

std::unique_ptr<VertexNodes> nodes_in_memory(RecordFormat format, std::unique_ptr<VisitedSet> set) {
  return std::make_unique<NodesInMemory>(format, std::move(set));
}

std::unique_ptr<VertexNodes> nodes_on_disk(NodeShelf shelf, const NodeIds& ids, std::size_t max_bytes) {
  return std::make_unique<NodesOnDisk>(std::move(shelf), ids, max_bytes);
}

}  // namespace trawl
