#include "coordinator/testing/generation/concretiser.hpp"

#include "common/term/print.hpp"
#include "worker/solver/formulas.hpp"
#include "worker/trace/spelling.hpp"

namespace trawl::testing {
namespace {

/// A name such as `[1]` gets quotes, or a log's reader would take it for an array.
std::string spelling(Terms& terms, const Field& field, Value constant) {
  std::string word = log_value(field, constant);
  if (word.starts_with('"') || word.find_first_of("[]{}(),; \t\"") == std::string::npos) return word;
  return log_value({.sort = Sort::text}, terms.text(word));
}

}  // namespace

// Outcomes that fire the same transitions can differ in what is possible later, so it may have to go back.
std::vector<Concretiser::Step> Concretiser::execute(std::span<const Move> moves) {
  Executor& executor = run_.executor();
  const Context zero = run_.evaluator().zero();
  std::vector<Step> steps;
  std::vector<std::size_t> tried(moves.size() + 1);
  for (std::size_t patience = 2000 + 4 * moves.size(); steps.size() < moves.size(); --patience) {
    const std::size_t number = steps.size();
    const Context& context = steps.empty() ? zero : steps.back().outcome.context;
    std::vector<Outcome> fitting = executor.run(number, context).list;
    std::erase_if(fitting,
                  [&](const Outcome& outcome) { return executor.fired(outcome) != moves[number].fired; });
    if (patience == 0 || (tried[number] == fitting.size() && steps.empty())) return {};
    if (tried[number] == fitting.size()) {
      tried[number] = 0;
      steps.pop_back();
      continue;
    }
    Outcome& outcome = fitting[(moves[number].choice + tried[number]++) % fitting.size()];
    if (outcome.faulted) continue;
    auto events = run_.events(outcome);
    steps.push_back({std::move(outcome), std::move(events)});
  }
  return steps;
}

std::vector<Value> Concretiser::candidates(const Field& field) {
  const auto below = [&](std::uint64_t bound) { return static_cast<std::int64_t>(random_() % bound); };
  if (field.sort == Sort::text)
    return {run_.terms().text(std::string(1, static_cast<char>('a' + below(26))))};
  if (field.sort == Sort::boolean) return {Value::small(below(2))};
  std::vector<Value> values;
  values.reserve(field.names.size());
  for (const auto& [number, name] : field.names) values.push_back(run_.terms().integer(number));
  if (!values.empty()) {
    std::rotate(values.begin(), values.begin() + below(values.size()), values.end());
    return values;
  }
  return {Value::small(4 + below(16)), Value::small(2 + below(2)), Value::small(20 + below(80)),
          Value::small(1)};
}

Value Concretiser::pinned(Value term) {
  return run_.terms().substitute(term, [&](Value symbol) {
    const auto found = chosen_.find(symbol.number());
    return found == chosen_.end() ? symbol : found->second;
  });
}

bool Concretiser::try_pin(Value term, Sort sort, Value constant) {
  const Value equation = run_.terms().equal(term, constant, sort);
  if (equation.is_false() || run_.evaluator().solver().satisfiable(path_, equation) != Answer::yes)
    return false;
  if (!term.is_symbol()) {
    append_conjuncts(equation, path_);
    return true;
  }
  chosen_[term.number()] = constant;
  for (const Value formula : std::exchange(path_, {})) {
    append_conjuncts((symbol_bits(formula) & symbol_bits(term)) == 0 ? formula : pinned(formula), path_);
  }
  return true;
}

void Concretiser::pin(Value term, Sort sort, const std::vector<Value>& candidates) {
  term = pinned(term);
  if (term.is_constant()) return;
  if (std::ranges::any_of(candidates, [&](Value value) { return try_pin(term, sort, value); })) return;
  Terms& terms = run_.terms();
  std::vector<Value> linked = path_;
  linked.resize(move_linked_to_front(terms, {&term, 1}, linked));
  const std::optional<Valuation> solution = run_.evaluator().solver().solve(linked);
  if (!solution) return;
  const Value found = run_.evaluator().under(*solution, term);
  if (sort == Sort::rational) {
    for (const std::int64_t parts : {1, 2, 10}) {
      const Value scaled = terms.multiply(found, Value::small(parts));
      for (const Value whole : {terms.ceiling(scaled), terms.floor(scaled)}) {
        if (try_pin(term, sort, terms.quotient(whole, Value::small(parts)))) return;
      }
    }
  }
  try_pin(term, sort, found);
}

void Concretiser::pin(const Message& message) {
  const std::vector<Field>& fields = run_.interface().ports[message.port].fields;
  for (std::size_t i = 0; i < fields.size(); ++i)
    pin(message.values[i], fields[i].sort, candidates(fields[i]));
  const auto short_delay = static_cast<std::int64_t>(1 + random_() % 3);
  pin(message.delay, Sort::rational, {Value::small(short_delay), Value::small(1)});
}

std::vector<std::string> Concretiser::assumptions(const std::vector<Step>& steps,
                                                  const Valuation& valuation) {
  std::vector<Value> used;
  const std::span path = steps.back().outcome.context.path;
  run_.terms().collect_symbols(path.subspan(steps[0].outcome.context.path.size()), used);
  for (const Step& step : steps) {
    for (const auto& event : step.events->seen())
      run_.terms().collect_symbols(step.events->values(event), used);
  }
  const Model& model = run_.executor().model();
  std::vector<std::string> found;
  for (const LogEntry& entry : steps[0].outcome.log) {
    if (entry.kind != LogEntry::Kind::unknown || std::ranges::count(used, entry.values[0]) == 0) continue;
    const Variable& variable = model.variables[VarId{entry.id}];
    if (variable.role != Role::data && variable.role != Role::clock) continue;
    const Value value = run_.evaluator().under(valuation, entry.values[0]);
    found.push_back(cell_name(variable, entry.index) + " = " +
                    spelled(model, value, variable.sort, variable.enumeration));
  }
  return found;
}

std::optional<Test> Concretiser::test_along(std::span<const Move> moves) {
  Terms& terms = run_.terms();
  terms.reset();
  const std::vector<Step> steps = execute(moves);
  if (steps.empty()) return std::nullopt;
  path_ = steps.back().outcome.context.path;
  chosen_.clear();

  Test test;
  std::vector<Message> messages;
  Value before;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    test.steps.push_back({moves[i].fired, steps[i].events->seen().size()});
    for (const StepEvents::Seen& event : steps[i].events->in_order()) {
      const Value delay = terms.subtract(event.time, std::exchange(before, event.time));
      pin(messages.emplace_back(Message{run_.port_of(event), delay, steps[i].events->values(event)}));
    }
  }
  const std::optional<Valuation> rest = run_.evaluator().witness({.path = path_});
  if (!rest) return std::nullopt;
  chosen_.insert(rest->begin(), rest->end());
  for (const Message& message : messages) {
    TimedEvent& event = test.trace.events.emplace_back();
    event.delay = to_string(run_.evaluator().under(chosen_, message.delay), Sort::rational);
    event.port = message.port;
    for (const Field& field : run_.interface().ports[message.port].fields) {
      event.values.push_back(spelling(run_.terms(), field,
                                      run_.evaluator().under(chosen_, message.values[event.values.size()])));
    }
  }
  test.assumptions = assumptions(steps, chosen_);
  return test;
}

}  // namespace trawl::testing
