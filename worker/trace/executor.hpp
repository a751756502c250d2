#pragma once

#include <functional>
#include <optional>

#include "worker/eval/evaluator.hpp"
#include "worker/trace/trace.hpp"

namespace trawl {

/// The evaluator in terms of moves. The model must outlive it.
class Executor {
 public:
  explicit Executor(const Model& model, Merge merge = Merge::none)
      : model_(&model), evaluator_(model, merge) {}

  [[nodiscard]] const Model& model() const { return *model_; }
  Evaluator& evaluator() { return evaluator_; }
  Terms& terms() { return evaluator_.terms(); }

  /// The outcomes of move number `move`, which is initialisation if that is 0.
  Outcomes run(std::size_t move, const Context& context);

  /// As `Move::fired`.
  [[nodiscard]] std::vector<TransitionId> fired(const Outcome& outcome) const;
  /// The move that gives `outcomes[index]`, without inputs.
  [[nodiscard]] Move move_to(const std::vector<Outcome>& outcomes, std::size_t index) const;

  /// Adds `inputs` to `valuation` as the values of the outcome's unknowns. False if they do not fit, or break
  /// its path condition from the formula numbered `known` on.
  bool bind(const Outcome& outcome, const std::vector<std::string>& inputs, Valuation& valuation,
            std::size_t known = 0);
  /// Makes `outcome`, which comes from a context of constants, one of constants. False as for `bind`.
  bool settle(Outcome& outcome, const std::vector<std::string>& inputs);
  /// `symbols` under `valuation`, as `Move::inputs`.
  std::vector<std::string> inputs_for(const std::vector<Value>& symbols, const Valuation& valuation);
  /// The constant that `text` spells, if it is one of `sort`.
  std::optional<Value> constant(const std::string& text, Sort sort);

  /// The settled outcome of an exact move. Throws Failure if there is none.
  Outcome take(std::size_t number, const Move& move, const Context& context);

  using Visitor = std::function<void(std::size_t number, const Context& before, const Outcome& outcome)>;
  /// Takes all moves of an exact trace, and returns the last context.
  Context execute(const Trace& trace, const Visitor& visit = {});

  [[nodiscard]] std::uint32_t location(MachineId machine, const Context& context) const;
  /// The sort of value number `index` of an event, which its constants do not tell.
  Sort sort_of(EventId event, std::size_t index);

 private:
  const Model* model_;
  Evaluator evaluator_;
  std::map<EventId, const Stmt*> observers_;  // A statement that notes each event; filled on first use.
};

/// The symbols that the step made, in order.
std::vector<Value> unknowns_of(const Outcome& outcome);

/// The first finding in `outcome` at one of `sites`, or null.
const LogEntry* finding_at(const Outcome& outcome, const std::vector<SiteId>& sites);

/// Equal for equal contexts.
std::uint64_t hash_of(const Context& context, std::uint64_t seed = 0);

}  // namespace trawl
