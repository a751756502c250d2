#include "worker/trace/executor.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "common/term/print.hpp"

namespace trawl {
namespace {

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

bool is_number(std::string_view text, Sort sort) {
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) return is_digits(text);
  const std::string_view divisor = text.substr(slash + 1);
  return sort == Sort::rational && is_digits(text.substr(0, slash)) && is_digits(divisor) &&
         divisor[0] != '0';
}

}  // namespace

Outcomes Executor::run(std::size_t move, const Context& context) {
  return evaluator_.run(move == 0 ? model_->init : model_->step, context);
}

std::vector<TransitionId> Executor::fired(const Outcome& outcome) const {
  std::vector<TransitionId> transitions;
  for (const LogEntry& entry : outcome.log) {
    if (entry.kind != LogEntry::Kind::fired) continue;
    const MachineId machine = model_->transitions[TransitionId{entry.id}].machine;
    if (machine == none<MachineId> || !model_->machines[machine].observer) {
      transitions.push_back(TransitionId{entry.id});
    }
  }
  return transitions;
}

Move Executor::move_to(const std::vector<Outcome>& outcomes, std::size_t index) const {
  Move move{fired(outcomes[index])};
  for (std::size_t i = 0; i < index; ++i) move.choice += fired(outcomes[i]) == move.fired;
  return move;
}

std::optional<Value> Executor::constant(const std::string& text, Sort sort) {
  if (sort == Sort::text) return terms().text(text);
  if (sort == Sort::boolean && (text == "true" || text == "false")) return Value::boolean(text == "true");
  if (sort != Sort::boolean && is_number(text, sort)) return terms().number(text);
  return std::nullopt;
}

bool Executor::bind(const Outcome& outcome, const std::vector<std::string>& inputs, Valuation& valuation,
                    std::size_t known) {
  const std::vector<Value> symbols = unknowns_of(outcome);
  if (symbols.size() != inputs.size()) return false;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto value = constant(inputs[i], symbols[i].sort());
    if (!value) return false;
    valuation[symbols[i].number()] = *value;
  }
  // What is left mentions unknowns of alternatives that were passed over, which any solution will do for.
  std::vector<Value> left;
  for (const Value formula : std::span(outcome.context.path).subspan(known)) {
    const Value rest = terms().substitute(formula, [&](Value symbol) {
      const auto found = valuation.find(symbol.number());
      return found == valuation.end() ? symbol : found->second;
    });
    if (rest.is_false()) return false;
    if (!rest.is_true()) left.push_back(rest);
  }
  if (left.empty()) return true;
  std::optional<Valuation> solution = evaluator_.solver().solve(left);
  if (solution) valuation.merge(*solution);
  return solution.has_value();
}

bool Executor::settle(Outcome& outcome, const std::vector<std::string>& inputs) {
  Context& context = outcome.context;
  if (context.symbols == 0 && context.path.empty()) return inputs.empty();
  Valuation valuation;
  if (!bind(outcome, inputs, valuation)) return false;
  for (Value& cell : context.cells) cell = evaluator_.under(valuation, cell);
  for (LogEntry& entry : outcome.log) {
    for (Value& value : entry.values) value = evaluator_.under(valuation, value);
  }
  std::erase_if(outcome.log, [](const LogEntry& entry) {
    return entry.kind == LogEntry::Kind::finding && entry.values[0].is_false();
  });
  context.path.clear();
  context.symbols = 0;
  return true;
}

std::vector<std::string> Executor::inputs_for(const std::vector<Value>& symbols, const Valuation& valuation) {
  std::vector<std::string> inputs;
  for (const Value symbol : symbols) {
    const Value value = evaluator_.under(valuation, symbol);
    inputs.push_back(symbol.sort() == Sort::text ? std::string(text_of(value))
                                                 : to_string(value, symbol.sort()));
  }
  return inputs;
}

Outcome Executor::take(std::size_t number, const Move& move, const Context& context) {
  std::uint32_t passed = 0;
  for (Outcome& outcome : run(number, context).list) {
    if (fired(outcome) == move.fired && settle(outcome, move.inputs) && passed++ == move.choice) {
      return std::move(outcome);
    }
  }
  throw Failure("internal error: step " + std::to_string(number) + " of a trace cannot be taken again");
}

Context Executor::execute(const Trace& trace, const Visitor& visit) {
  Context context = evaluator_.zero();
  for (std::size_t number = 0; number < trace.moves.size(); ++number) {
    Outcome outcome = take(number, trace.moves[number], context);
    if (visit) visit(number, context, outcome);
    context = std::move(outcome.context);
  }
  return context;
}

std::uint32_t Executor::location(MachineId machine, const Context& context) const {
  return context.cells[evaluator_.cells().first[model_->machines[machine].control]].as_small();
}

Sort Executor::sort_of(EventId event, std::size_t index) {
  if (observers_.empty()) {
    for (const Stmt& stmt : model_->stmts) {
      if (stmt.kind == StmtKind::observe) observers_[EventId{stmt.id}] = &stmt;
    }
  }
  const std::vector<ExprId>& values = observers_.at(event)->exprs;
  return index < values.size() ? model_->exprs[values[index]].sort : Sort::integer;
}

std::vector<Value> unknowns_of(const Outcome& outcome) {
  std::vector<Value> symbols;
  for (const LogEntry& entry : outcome.log) {
    if (entry.kind == LogEntry::Kind::unknown && entry.values[0].is_symbol())
      symbols.push_back(entry.values[0]);
  }
  return symbols;
}

const LogEntry* finding_at(const Outcome& outcome, const std::vector<SiteId>& sites) {
  for (const LogEntry& entry : outcome.log) {
    if (entry.kind == LogEntry::Kind::finding && std::ranges::count(sites, SiteId{entry.id}) > 0)
      return &entry;
  }
  return nullptr;
}

std::uint64_t hash_of(const Context& context, std::uint64_t seed) {
  std::uint64_t hash = 1;
  const auto mix = [&](std::uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 29;
  };
  mix(seed);
  for (const Value cell : context.cells) mix(cell.hash());
  for (const Value formula : context.path) mix(formula.hash());
  return hash;
}

}  // namespace trawl
