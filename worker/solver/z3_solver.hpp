#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "worker/solver/solver.hpp"

namespace trawl {

/// The end of the chain, for one thread. Z3 starts with the first question.
class Z3Solver {
 public:
  explicit Z3Solver(Terms& terms);
  ~Z3Solver();

  /// Whether the formulas can hold together. If so, fills `solution`, unless that is null.
  Answer decide(std::span<const Value> formulas, Valuation* solution = nullptr);

  [[nodiscard]] std::uint64_t questions() const { return questions_; }
  [[nodiscard]] std::uint64_t microseconds() const { return microseconds_; }

  /// Halves the time for later questions, down to a floor.
  void hurry();

 private:
  class Session;

  Terms& terms_;
  unsigned haste_ = 0;
  std::unique_ptr<Session> session_;
  std::uint64_t questions_ = 0;
  std::uint64_t microseconds_ = 0;
};

}  // namespace trawl
