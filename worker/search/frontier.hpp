#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "common/node/word_buffer.hpp"
#include "common/search/checkpoint.hpp"
#include "partition/spill_area.hpp"
#include "worker/search/order.hpp"

namespace trawl {

/// The records that a lane has yet to expand. They are copies, so that they can be lent, and so that the
/// visited set is free to forget or spill its own.
class Frontier {
 public:
  virtual ~Frontier() = default;

  virtual void add(std::span<const Word> records) = 0;
  /// Removes at least one record and at most `most`. They stay valid until the next `take`.
  virtual std::span<const Word> take(std::size_t most) = 0;
  /// Appends the ids of all its records.
  virtual void list(std::vector<NodeRange>& ranges) const = 0;

  [[nodiscard]] virtual std::uint64_t size() const = 0;
  [[nodiscard]] virtual std::size_t memory_bytes() const = 0;
};

/// First in, first out. What exceeds `max_bytes` waits in `spill`.
std::unique_ptr<Frontier> make_queue(RecordFormat format, SpillArea& spill, std::size_t max_bytes);

/// By `order`, among the records that fit in `max_bytes`.
std::unique_ptr<Frontier> make_ordered_frontier(RecordFormat format, SpillArea& spill, std::size_t max_bytes,
                                                Order order, std::uint64_t seed,
                                                std::function<std::int64_t(const Word* node)> weight);

/// Appends `id`, to the last range if it follows it.
inline void append_id(std::vector<NodeRange>& ranges, Word id) {
  if (!ranges.empty() && static_cast<Word>(ranges.back().first) + ranges.back().count == id) {
    ++ranges.back().count;
  } else {
    ranges.push_back({NodeId{id}, 1});
  }
}

}  // namespace trawl
