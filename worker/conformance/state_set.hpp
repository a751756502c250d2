#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "common/node/word_buffer.hpp"

namespace trawl::conformance {

class StepRunner;

/// States that the model may be in, numbered as they came. A state that another covers is not added.
class StateSet {
 public:
  /// `record` is what `StepRunner::pack` wrote. Returns the number of the state, or of one that covers it.
  std::uint32_t add(const Word* record, StepRunner& runner);
  void clear();

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(entries_.size()); }
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  /// Valid until the next `add`.
  [[nodiscard]] const Word* record(std::uint32_t index) const { return words_.begin() + entries_[index].at; }
  [[nodiscard]] const Word* operator[](std::uint32_t index) const { return record(index) + 1; }
  /// A later state covers it, so it need not be expanded.
  [[nodiscard]] bool is_covered(std::uint32_t index) const { return entries_[index].covered; }

  /// Gives each state once that is not covered. The first with each key go before the second with any, so
  /// that a limit on states cuts off further zones, and not the places that only long paths reach.
  std::optional<std::uint32_t> take_open();

  /// The words of a record.
  static std::size_t length(const Word* record) { return 1 + NodeFormat{}.size(record + 1); }

 private:
  struct Entry {
    std::size_t at;
    bool covered;
  };

  void index_all();

  WordBuffer words_;
  std::vector<Entry> entries_;
  /// A heap: how many states with the same key came before, and the number.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> open_;
  /// Most sets have one state, so the tables are filled only when a second comes.
  std::uint32_t indexed_ = 0;
  std::unordered_multimap<std::size_t, std::uint32_t> by_words_;
  std::unordered_map<std::size_t, std::vector<std::uint32_t>> symbolic_by_key_;
  std::unordered_map<std::size_t, std::uint32_t> count_by_key_;
};

}  // namespace trawl::conformance
