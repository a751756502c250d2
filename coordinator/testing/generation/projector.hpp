#pragma once

#include "worker/eval/evaluator.hpp"

namespace trawl::testing {

/// Rids formulas of symbols, and of parts that say nothing.
class Projector {
 public:
  using Symbols = std::function<bool(Value)>;

  /// The model's own quantifiers use the numbers below `first_bound`.
  Projector(Evaluator& evaluator, std::uint32_t first_bound)
      : terms_(evaluator.terms()), solver_(evaluator.solver()), first_bound_(first_bound) {}

  /// Eliminates those of the `doomed` symbols for which there is an exact rule. The result is a path.
  std::vector<Value> reduce(std::vector<Value> formulas, const Symbols& doomed);
  /// Where some values of the `doomed` symbols satisfy all `formulas`. It has quantifiers only if it must.
  Value exists(std::vector<Value> formulas, const Symbols& doomed);
  /// A formula that agrees with `formula` wherever the path `known` holds, and is mostly shorter.
  Value simplified(Value formula, std::vector<Value> known);
  /// False only if `formula` is proved not to hold with the path `known`.
  bool possible(std::span<const Value> known, Value formula);

 private:
  std::vector<Value> symbols_among(std::span<const Value> formulas, const Symbols& wanted);

  Terms& terms_;
  Solver& solver_;
  std::uint32_t first_bound_;
};

}  // namespace trawl::testing
