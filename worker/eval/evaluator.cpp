#include "worker/eval/evaluator.hpp"

#include <algorithm>

#include "worker/eval/engine.hpp"
#include "worker/solver/formulas.hpp"

namespace trawl {
namespace {

class Recorder final : public OutcomeSink {
 public:
  Recorder(Engine& engine, std::vector<Outcome>& outcomes) : engine_(engine), outcomes_(outcomes) {}

  void outcome(PathEnd ending) override {
    Outcome outcome{.context = engine_.store, .faulted = ending == PathEnd::faulted};
    std::fill(outcome.context.cells.begin() + engine_.map.state_cells, outcome.context.cells.end(), Value());
    for (const Note& note : engine_.store.log) {
      if (note.kind == LogEntry::Kind::finding && !engine_.is_reported(note)) continue;
      const bool is_event = note.kind == LogEntry::Kind::event;
      if (!is_event || note.index == 0) outcome.log.push_back({note.kind, note.id, note.index, {}});
      if (is_event ? note.index > 0 : note.kind != LogEntry::Kind::fired) {
        outcome.log.back().values.push_back(note.value);
      }
    }
    outcomes_.push_back(std::move(outcome));
  }

 private:
  Engine& engine_;
  std::vector<Outcome>& outcomes_;
};

}  // namespace

struct Evaluator::Parts : Engine {
  using Engine::Engine;

  void load(const Context& context) {
    static_cast<Context&>(store) = context;
    std::fill(store.cells.begin() + map.state_cells, store.cells.end(), Value());
  }
};

Evaluator::Evaluator(const Model& model, Merge merge) : parts_(std::make_unique<Parts>(model, merge, true)) {}

Evaluator::~Evaluator() = default;

const CellMap& Evaluator::cells() const { return parts_->map; }

Terms& Evaluator::terms() { return parts_->terms; }

Solver& Evaluator::solver() { return parts_->solver; }

Context Evaluator::zero() const { return {.cells = std::vector<Value>(parts_->map.size())}; }

Outcomes Evaluator::run(StmtId statement, const Context& context) {
  Outcomes outcomes;
  Recorder recorder(*parts_, outcomes.list);
  parts_->load(context);
  const Losses losses = parts_->interpreter.run(statement, recorder);
  outcomes.endless = losses.routine;
  outcomes.cut = losses.cut || (losses.endless && losses.routine == none<RoutineId>);
  return outcomes;
}

std::optional<Value> Evaluator::evaluate(ExprId expression, const Context& context) {
  parts_->load(context);
  const Evaluated result = parts_->expressions.fully(expression);
  for (const Fault& fault : result.faults) {
    if (!parts_->store.assume(terms().negation(fault.condition))) return std::nullopt;
  }
  return result.value;
}

Value Evaluator::holds(ExprId condition, const Context& context) {
  parts_->load(context);
  return parts_->expressions.holds(condition);
}

Value Evaluator::deadlock(const Context& context, const Outcomes& outcomes) {
  if (outcomes.cut || outcomes.endless != none<RoutineId>) return Value::boolean(false);
  std::vector<Value> conditions;
  for (const Outcome& outcome : outcomes.list) {
    conditions.push_back(terms().conjunction(std::span(outcome.context.path).subspan(context.path.size())));
    if (conditions.back().is_true()) return Value::boolean(false);
  }
  parts_->load(context);
  if (!parts_->can_be_stuck(conditions, context.symbols)) return Value::boolean(false);
  for (Value& condition : conditions)
    condition = terms().negation(parts_->store.for_some(condition, context.symbols));
  return terms().both(parts_->must_move(), terms().conjunction(conditions));
}

std::optional<Valuation> Evaluator::witness(const Context& context, Value condition) {
  if (condition.is_false()) return std::nullopt;
  std::vector<Value> formulas = context.path;
  if (!condition.is_true()) formulas.push_back(condition);
  return formulas.empty() ? Valuation() : solver().solve(formulas);
}

Value Evaluator::under(const Valuation& valuation, Value value) {
  apply_valuation(terms(), valuation, {&value, 1});
  return decided(value);
}

// Only quantifiers keep a term with no symbol from being a constant.
Value Evaluator::decided(Value closed) {
  if (closed.is_constant()) return closed;
  const Term& term = closed.term();
  if (term.sort == Sort::boolean) return Value::boolean(solver().satisfiable({}, closed) == Answer::yes);
  std::vector<Value> parts;
  for (const Value part : term.parts()) parts.push_back(decided(part));
  return terms().rebuild(term, parts);
}

std::vector<Word> Evaluator::pack(const Context& context) {
  WordBuffer words;
  parts_->codec->pack(context, words);
  return {words.begin(), words.end()};
}

Context Evaluator::unpack(const Word* node) {
  Context context = zero();
  parts_->codec->unpack(node, context);
  return context;
}

void Evaluator::count(Counters& counters) const { parts_->store.count(counters); }

}  // namespace trawl
