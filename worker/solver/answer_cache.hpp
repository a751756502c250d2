#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "worker/solver/solver.hpp"

namespace trawl {

/// Remembers answers under the whole text of the question, with symbols named by their first use. It outlives
/// the terms, and starts anew when it is full.
class AnswerCache {
 public:
  struct Entry {
    /// Kept apart, because a normal form must not depend on what Z3 happened to be asked before.
    std::optional<Answer> own;
    std::optional<Answer> z3;
  };

  explicit AnswerCache(Terms& terms) : terms_(terms) {}

  /// Valid until the next call.
  Entry& entry(std::span<const Value> formulas);

 private:
  void write(Value value);
  void write_number(std::uint64_t number);

  Terms& terms_;
  std::unordered_map<std::string, Entry> entries_;
  std::size_t bytes_ = 0;
  std::string key_;
  std::vector<Value> symbols_;
  std::uint64_t walk_ = 0;
};

}  // namespace trawl
