#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "common/node/word_buffer.hpp"

namespace trawl {

/// The records that a visited set let through.
struct Admitted {
  /// Their nodes were unknown, and have the set's next indices, in order.
  WordBuffer fresh;
  /// Their nodes were known, but deeper: under a depth bound they must be expanded again.
  WordBuffer lowered;
  std::vector<std::uint32_t> former_depths;

  void clear() {
    fresh.clear();
    lowered.clear();
    former_depths.clear();
  }
};

/// The exact set of the nodes that one lane owns. Only that lane's thread touches it.
class VisitedSet {
 public:
  static constexpr std::uint32_t absent = UINT32_MAX;

  virtual ~VisitedSet() = default;

  virtual void admit(std::span<const Word> records, Admitted& out) = 0;
  /// As `admit`, for records that were admitted before: none is tested against a cover.
  virtual void restore(std::span<const Word> records, Admitted& out) { admit(records, out); }
  /// Appends, for each record, the index of its node or of a cover, or `absent`.
  virtual void locate(std::span<const Word> records, bool or_cover, std::vector<std::uint32_t>& indices) = 0;
  virtual void append_node(std::uint32_t index, WordBuffer& out) const = 0;
  /// The lowest depth at which the node was met; only if records have depths.
  virtual std::uint32_t& depth(std::uint32_t index) = 0;
  /// Whether a node that was admitted later covers this one, so that it need not be expanded.
  virtual bool superseded(const Word* /*node*/) { return false; }
  /// A hint that `count` nodes are coming.
  virtual void expect(std::uint64_t /*count*/) {}

  /// A set that has spilled holds back the nodes that it may have seen before, until it has read the disk.
  [[nodiscard]] virtual std::uint64_t unsettled() const { return 0; }
  /// Lets through those of them that are new.
  virtual void settle(Admitted& /*out*/) {}
  /// Once it has, nodes have no indices.
  [[nodiscard]] virtual bool spilled() const { return false; }

  [[nodiscard]] virtual std::uint32_t size() const = 0;
  /// What it would take after `more` further nodes.
  [[nodiscard]] virtual std::size_t memory_bytes(std::uint64_t more) const = 0;

 protected:
  /// For a record whose node has `depth` so far.
  static void lower(std::uint32_t& depth, std::span<const Word> record, Admitted& out) {
    if (record[1] >= depth) return;
    out.former_depths.push_back(std::exchange(depth, record[1]));
    out.lowered.append(record);
  }
};

/// Only the first `node_bytes` of each node can differ from zero.
std::unique_ptr<VisitedSet> make_concrete_set(RecordFormat format, std::uint32_t node_bytes);

using Covers = std::function<bool(const Word* cover, const Word* node)>;
/// Gives, for each cell of a node outside its key, a hash of its value if that is a constant, and else 0.
using Pins = std::function<void(const Word* node, std::vector<Word>& pins)>;
/// With no `covers`, only equal nodes merge. With `pins`, a cover is only tried if the node has all its
/// constants.
std::unique_ptr<VisitedSet> make_symbolic_set(RecordFormat format, Covers covers, Pins pins = nullptr);

}  // namespace trawl
