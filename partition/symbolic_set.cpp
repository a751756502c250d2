#include <algorithm>
#include <array>

#include "common/node/records.hpp"
#include "partition/ownership.hpp"
#include "partition/pages.hpp"
#include "partition/visited_set.hpp"

namespace trawl {
namespace {

/// A hash table from some words of a node to its index. An entry is half a hash, and the index plus one.
class Index {
 public:
  /// The entry whose index passes `matches`, or else an empty one.
  template <class Matches>
  Word& entry(Word hash, Matches matches) {
    for (Word at = hash >> 32;; ++at) {
      Word& found = entries_[at & (entries_.size() - 1)];
      if (found == 0 || ((found ^ hash) <= index_mask && matches(index_in(found)))) return found;
    }
  }

  /// `VisitedSet::absent` for an empty entry.
  static std::uint32_t index_in(Word entry) { return (entry & index_mask) - 1; }

  /// Entries move afterwards.
  void set(Word& place, Word hash, std::uint32_t index) {
    count_ += std::exchange(place, (hash & ~index_mask) | (index + 1)) == 0;
    if (count_ <= entries_.size() / 2) return;
    for (const Word old : std::exchange(entries_, std::vector<Word>(2 * entries_.size()))) {
      if (old != 0) entry(old, [](std::uint32_t /*index*/) { return false; }) = old;
    }
  }

  /// With the room that the next growth needs.
  [[nodiscard]] std::size_t memory_bytes() const { return 3 * entries_.size() * sizeof(Word); }

 private:
  static constexpr Word index_mask = UINT32_MAX;

  std::vector<Word> entries_ = std::vector<Word>(256);
  std::size_t count_ = 0;
};

/// Nodes of any length. An equal node is found by its hash, and a cover among the nodes with the same key.
///
/// Those are sorted by their shape, which says which cells are constants, and then by these constants. So
/// each shape has one list of nodes to try, and a cell that may be symbolic but seldom is costs no long scan.
class SymbolicSet final : public VisitedSet {
 public:
  SymbolicSet(RecordFormat format, Covers covers, Pins pins)
      : format_(format), covers_(std::move(covers)), read_pins_(std::move(pins)) {}

  void admit(std::span<const Word> records, Admitted& out) override { add(records, out, true); }
  void restore(std::span<const Word> records, Admitted& out) override { add(records, out, false); }

  void locate(std::span<const Word> records, bool or_cover, std::vector<std::uint32_t>& indices) override {
    for (const Word* record : Records(format_, records)) {
      const Word* node = record + format_.header_words;
      const std::uint32_t equal = find_equal(node);
      indices.push_back(equal == absent && or_cover ? find_cover(node, UINT32_MAX) : equal);
    }
  }

  bool superseded(const Word* node) override {
    // In an endless graph, handing on without limit could put a node's children off for ever.
    constexpr std::uint8_t max_handovers = 16;
    const std::uint32_t own = covers_ ? find_equal(node) : absent;
    if (own == absent || rows_[own].retired || rows_[own].handovers == max_handovers) return false;
    const std::uint32_t cover = find_cover(node, UINT32_MAX, own + 1);
    if (cover == absent) return false;
    rows_[own].retired = true;
    rows_[cover].handovers = std::max<std::uint8_t>(rows_[cover].handovers, rows_[own].handovers + 1);
    return true;
  }

  void append_node(std::uint32_t index, WordBuffer& out) const override {
    out.append(format_.node.words(stored(index)));
  }
  std::uint32_t& depth(std::uint32_t index) override { return rows_[index].depth; }
  [[nodiscard]] std::uint32_t size() const override { return rows_.size(); }
  [[nodiscard]] std::size_t memory_bytes(std::uint64_t /*more*/) const override {
    return used_ * sizeof(Word) + 2 * rows_.size() * sizeof(Row) + 2 * shapes_.size() * sizeof(Shape) +
           by_node_.memory_bytes() + by_key_.memory_bytes() + by_constants_.memory_bytes();
  }

 private:
  struct Row {
    std::size_t offset;
    std::uint32_t depth;
    /// The node with the same shape and constants that came before it.
    std::uint32_t older = absent;
    /// The longest chain of nodes that have left their expansion to this one.
    std::uint8_t handovers = 0;
    /// A later node covers it, and so all that it does.
    bool retired = false;
  };
  struct Shape {
    /// Bit i is set if a cell whose number is i modulo 64 is no constant.
    Word loose;
    /// A node that has it.
    std::uint32_t node;
    /// The shape with the same key that came before it.
    std::uint32_t older;
  };

  [[nodiscard]] Word* stored(std::uint32_t index) const {
    return reinterpret_cast<Word*>(arena_.data()) + rows_[index].offset;
  }

  Word& node_entry(std::span<const Word> node, Word hash) {
    return by_node_.entry(hash, [&](std::uint32_t index) {
      return std::ranges::equal(node, format_.node.words(stored(index)));
    });
  }
  Word& key_entry(std::span<const Word> key, Word hash) {
    return by_key_.entry(hash, [&](std::uint32_t index) {
      return std::ranges::equal(key, format_.node.key(stored(shapes_[index].node)));
    });
  }
  std::uint32_t find_equal(const Word* node) {
    return Index::index_in(node_entry(format_.node.words(node), hash_words(format_.node.words(node))));
  }

  /// Sets `pins_`, and returns the node's `Shape::loose`.
  Word read_pins(const Word* node) {
    if (read_pins_) read_pins_(node, pins_);
    Word loose = 0;
    for (std::size_t cell = 0; cell < pins_.size(); ++cell) loose |= Word{pins_[cell] == 0} << cell % 64;
    return loose;
  }

  /// Of a shape, and those of `pins_` that it has constants for. Lists whose hashes collide are one list.
  [[nodiscard]] Word list_hash(std::uint32_t shape) const {
    std::array<Word, 2> mixed{shape, 0};
    for (std::size_t cell = 0; cell < pins_.size(); ++cell) {
      if ((shapes_[shape].loose >> cell % 64 & 1) == 0) mixed = {hash_words(mixed), pins_[cell]};
    }
    return hash_words(mixed);
  }
  Word& list_entry(Word hash) {
    return by_constants_.entry(hash, [](std::uint32_t /*index*/) { return true; });
  }

  /// Among the nodes from `oldest` on. Later nodes were not covered by earlier ones, so they tend to be the
  /// larger sets, and go first.
  std::uint32_t find_cover(const Word* node, std::uint32_t depth, std::uint32_t oldest = 0) {
    if (!covers_) return absent;
    const auto key = format_.node.key(node);
    std::uint32_t shape = Index::index_in(key_entry(key, hash_words(key)));
    for (const Word loose = shape == absent ? 0 : read_pins(node); shape != absent;
         shape = shapes_[shape].older) {
      if ((loose & ~shapes_[shape].loose) != 0) continue;
      for (std::uint32_t index = Index::index_in(list_entry(list_hash(shape)));
           index != absent && index >= oldest; index = next_in_list(index)) {
        const Row& row = rows_[index];
        if (!row.retired && row.depth <= depth && std::ranges::equal(key, format_.node.key(stored(index))) &&
            covers_(stored(index), node)) {
          return index;
        }
      }
    }
    return absent;
  }

  std::uint32_t next_in_list(std::uint32_t index) {
    std::uint32_t& older = rows_[index].older;
    while (older != absent && rows_[older].retired) older = rows_[older].older;
    return older;
  }

  std::uint32_t shape_of(const Word* node, std::uint32_t index) {
    const Word loose = read_pins(node);
    const auto key = format_.node.key(node);
    const Word hash = hash_words(key);
    Word& newest = key_entry(key, hash);
    for (std::uint32_t shape = Index::index_in(newest); shape != absent; shape = shapes_[shape].older) {
      if (shapes_[shape].loose == loose) return shape;
    }
    shapes_.push_back({loose, index, Index::index_in(newest)});
    by_key_.set(newest, hash, shapes_.size() - 1);
    return shapes_.size() - 1;
  }

  void add(std::span<const Word> records, Admitted& out, bool seek_cover) {
    for (const Word* record : Records(format_, records)) {
      const auto node = format_.node.words(record + format_.header_words);
      const std::span whole(record, format_.size(record));
      const std::uint32_t depth = format_.has_depth() ? record[1] : 0;
      const Word hash = hash_words(node);
      Word& entry = node_entry(node, hash);
      if (entry != 0) {
        if (format_.has_depth()) lower(rows_[Index::index_in(entry)].depth, whole, out);
      } else if (!seek_cover || find_cover(node.data(), depth) == absent) {
        by_node_.set(entry, hash, size());
        keep(node, depth);
        out.fresh.append(whole);
      }
    }
  }

  void keep(std::span<const Word> node, std::uint32_t depth) {
    const std::size_t bytes = (used_ + node.size()) * sizeof(Word);
    if (bytes > arena_.size()) arena_.grow(2 * bytes);
    rows_.push_back({std::exchange(used_, used_ + node.size()), depth});
    std::ranges::copy(node, stored(size() - 1));
    if (!covers_) return;
    const Word hash = list_hash(shape_of(node.data(), size() - 1));
    Word& newest = list_entry(hash);
    rows_.back().older = Index::index_in(newest);
    by_constants_.set(newest, hash, size() - 1);
  }

  RecordFormat format_;
  Covers covers_;
  Pins read_pins_;
  std::vector<Word> pins_;
  Pages arena_;
  std::size_t used_ = 0;
  std::vector<Row> rows_;
  Index by_node_;
  std::vector<Shape> shapes_;
  /// These two give the newest shape, and the newest node of a list.
  Index by_key_;
  Index by_constants_;
};

}  // namespace

std::unique_ptr<VisitedSet> make_symbolic_set(RecordFormat format, Covers covers, Pins pins) {
  return std::make_unique<SymbolicSet>(format, std::move(covers), std::move(pins));
}

}  // namespace trawl
