#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "worker/solver/solver.hpp"

namespace trawl {

/// Spares most tests of inclusion where one node is tried against many covers. It takes one solution of the
/// node, and keeps for each cover some linear limits on its cells: a cover whose limits the solution breaks
/// need not even be unpacked. Floating point and hashes do, since a mistake here would only keep a node.
class CoverSieve {
 public:
  explicit CoverSieve(Terms& terms) : terms_(terms) {}

  /// What follows is about another node.
  void next_node();

  [[nodiscard]] bool rules_out(std::span<const Word> cover) const;

  /// Notes that `outer`, which is `cover` unpacked, does not include the node.
  void note_failure(std::span<const Word> cover, ValueSet outer, ValueSet node);

 private:
  struct Weight {
    std::uint32_t cell;
    double factor;
  };
  /// The weights up to `end`, from where the limit before ends, give a sum between `low` and `high`.
  struct Limit {
    std::uint32_t end;
    double low;
    double high;
  };
  struct Outline {
    std::vector<Weight> weights;
    std::vector<Limit> limits;

    void add(std::span<const Value> cells, Value number, double low, double high, std::uint32_t minus_cell);
  };

  static Outline outline_of(ValueSet set);
  bool take_sample(std::span<const Value> cells, const std::vector<Value>& path);

  Terms& terms_;
  std::unordered_map<Word, Outline> outlines_;
  std::size_t bytes_ = 0;
  int failures_ = 0;
  /// A value for each cell, or empty.
  std::vector<double> sample_;
};

}  // namespace trawl
