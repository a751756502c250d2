#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "worker/solver/solver.hpp"

namespace trawl {

/// A solution of a long path condition that is kept from one guard to the next. Most new formulas hold in it
/// already, or do once its youngest symbols have other values. So a path costs about its length, where
/// solving it anew for each guard costs the square or more.
class RunningSolution {
 public:
  /// Fewer symbols are left to zones and simplex, which can also refute.
  static constexpr std::uint32_t many_symbols = 100;

  explicit RunningSolution(Terms& terms) : terms_(terms) {}

  /// Tries to make it a solution of `path` and `guard`. Failure proves nothing.
  bool extend(std::span<const Value> path, Value guard);

  /// Takes over a solution of `formulas` that was found otherwise.
  void adopt(std::span<const Value> formulas, const Valuation& solution);

  /// Solves `formulas` from the first to the last. Failure proves nothing.
  std::optional<Valuation> solve(std::span<const Value> formulas);

 private:
  struct Binding {
    Value symbol;
    Value value;
  };

  void forget();
  bool add(Value formula);
  bool repair(std::uint32_t first_free);
  void bind(std::span<const Value> formulas, const Valuation& solution);
  [[nodiscard]] Value value_of(Value symbol) const;

  Terms& terms_;
  std::uint64_t generation_ = 0;
  /// The formulas that hold, and for each the `symbols_end` of all up to it.
  std::vector<Value> solved_;
  std::vector<std::uint32_t> ends_;
  /// By the number of the symbol. One without a binding is zero.
  std::vector<Binding> bindings_;
};

}  // namespace trawl
