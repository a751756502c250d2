#pragma once

#include <span>
#include <vector>

#include "worker/solver/answer_cache.hpp"
#include "worker/solver/running_solution.hpp"
#include "worker/solver/z3_solver.hpp"

namespace trawl {

/// Whether a question may go as far as Z3. Without it, the answer depends on the question alone.
enum class Effort : std::uint8_t { own, with_z3 };

/// Tries ever dearer ways to decide a guard: its form, the last solution if the path is long, a zone, the
/// cache, simplex and Z3.
class Chain {
 public:
  explicit Chain(Terms& terms) : terms_(terms), cache_(terms), running_(terms), z3_(terms) {}

  /// Whether `guard` can hold with `path`, which is taken to be satisfiable by itself.
  Answer satisfiable(std::span<const Value> path, Value guard, Effort effort);

  /// Whether `formula` was shown to follow from `path` without Z3.
  bool implied(std::span<const Value> path, Value formula) {
    return satisfiable(path, terms_.negation(formula), Effort::own) == Answer::no;
  }

  Terms& terms() { return terms_; }
  Z3Solver& z3() { return z3_; }
  [[nodiscard]] const Z3Solver& z3() const { return z3_; }

 private:
  bool refuted_by_tail(std::span<const Value> path, Value guard);
  Answer by_zone() const;

  Terms& terms_;
  AnswerCache cache_;
  RunningSolution running_;
  Z3Solver z3_;
  std::vector<Value> question_;
};

}  // namespace trawl
