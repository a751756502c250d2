#pragma once

#include <random>

#include "worker/trace/executor.hpp"

namespace trawl {

/// One execution, made step by step with constants for all inputs. It halts at the first site that is
/// reported.
class Simulator {
 public:
  /// Thrown on reaching an `outgrown` site: import the model again with this key, and start over.
  struct Outgrown {
    std::uint32_t key;
  };
  /// A move with its inputs, and where it leads.
  struct Step {
    Move move;
    Outcome outcome;
  };

  Simulator(const Model& model, std::uint64_t seed) : executor_(model), random_(seed) {}

  Executor& executor() { return executor_; }
  [[nodiscard]] const Context& context() const { return context_; }
  /// Exact. Its target is the site at which the execution halted, if it has.
  [[nodiscard]] const Trace& trace() const { return trace_; }
  [[nodiscard]] bool halted() const { return trace_.target.kind == Target::Kind::site; }

  /// What can happen next. A deadlock or a step that never ends halts the execution, and then nothing can.
  const std::vector<Outcome>& options();

  /// Option `index` with inputs under which `condition` holds; empty if the solver finds none.
  std::optional<Step> with_inputs(std::size_t index, Value condition);
  /// The same, with inputs that are as random as the guards allow.
  std::optional<Step> with_random_inputs(std::size_t index, Value condition);
  std::optional<Step> random_step();

  void take(Step step);
  /// Goes to the end of an exact trace.
  void load(Trace trace);
  /// Takes back the last move, if there is one.
  void undo();

 private:
  Value random_value(Sort sort, int attempt);
  void halt_at(SiteId site);

  Executor executor_;
  std::mt19937_64 random_;
  Context context_ = executor_.evaluator().zero();
  Trace trace_;
  std::optional<std::vector<Outcome>> options_;
};

}  // namespace trawl
