#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "common/model/model.hpp"
#include "common/node/merge.hpp"
#include "common/node/node.hpp"
#include "common/term/cell_map.hpp"
#include "worker/eval/context.hpp"
#include "worker/solver/solver.hpp"

namespace trawl {

/// Runs a model on whole contexts and records what happens: for traces, simulation and trees.
/// Every value that it gives stays valid for as long as it lives. The model must outlive it, unchanged.
///
/// To follow stored nodes, `unpack` a parent, `run` the step, and `pack` each outcome until one equals the
/// child. A context that kept its full path has the same outcomes in the same order, though it may pack to
/// other words.
class Evaluator {
 public:
  /// `merge` matters to `pack` and `unpack` only, and must be that of the search.
  explicit Evaluator(const Model& model, Merge merge = Merge::none);
  ~Evaluator();

  [[nodiscard]] const CellMap& cells() const;
  Terms& terms();
  Solver& solver();

  /// The context in which every cell is zero, from which `Model::init` runs.
  [[nodiscard]] Context zero() const;

  /// Runs `statement` as one step: scratch cells are zero before it, and in its outcomes.
  Outcomes run(StmtId statement, const Context& context);

  /// Empty if it faults whatever the unknowns are.
  std::optional<Value> evaluate(ExprId expression, const Context& context);

  /// The formula under which `condition` is true and does not fault.
  Value holds(ExprId condition, const Context& context);

  /// The formula under which `context` is a deadlock, given the `outcomes` of the model's step from it.
  /// False if none of its values is one.
  Value deadlock(const Context& context, const Outcomes& outcomes);

  /// Values for the unknowns under which the path of `context` and `condition` hold, if the solver finds any.
  std::optional<Valuation> witness(const Context& context, Value condition = Value::boolean(true));

  /// `value` with constants for its symbols.
  Value under(const Valuation& valuation, Value value);

  /// The node that a search stores for `context`.
  std::vector<Word> pack(const Context& context);
  Context unpack(const Word* node);

  /// As `Stepper::count`.
  void count(Counters& counters) const;

 private:
  Value decided(Value closed);

  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace trawl
