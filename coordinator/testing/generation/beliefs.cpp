#include "coordinator/testing/generation/beliefs.hpp"

#include "worker/solver/formulas.hpp"

namespace trawl::testing {
namespace {

/// Of those that are off the test's course, between two events.
constexpr std::size_t most_beliefs = 100;

}  // namespace

Beliefs::Beliefs(Oracle& oracle, const Test& test, std::uint32_t first_observed, std::uint32_t first_fresh)
    : oracle_(oracle),
      run_(oracle.run()),
      terms_(run_.terms()),
      test_(test),
      projector_(run_.evaluator(), 2 * run_.executor().model().variables.size() + first_fresh),
      first_observed_(first_observed),
      first_fresh_(first_fresh) {
  Belief start{run_.evaluator().zero()};
  start.context.symbols = first_fresh;
  expand(start, run_.executor().model().init, Value());
}

bool Beliefs::is_hidden(Value symbol) const {
  return symbol.number() < first_observed_ || symbol.number() >= first_fresh_;
}

Value Beliefs::visible_part(std::vector<Value> path, Value condition) {
  if (!projector_.possible(path, condition)) return Value::boolean(false);
  path.push_back(condition);
  return projector_.exists(std::move(path), [&](Value symbol) { return is_hidden(symbol); });
}

Value Beliefs::history() {
  std::vector<Value> ways;
  for (const auto* list : {&resting_, &speaking_}) {
    for (const Belief& belief : *list)
      ways.push_back(visible_part(belief.context.path, Value::boolean(true)));
  }
  return ways.empty() ? Value::boolean(true) : terms_.disjunction(ways);
}

Value Beliefs::arrival() {
  std::vector<Value> ways;
  for (const Belief& belief : resting_) {
    if (belief.progress == test_.steps.size())
      ways.push_back(visible_part(belief.context.path, Value::boolean(true)));
  }
  return terms_.disjunction(ways);
}

// Each cell that the events do not determine gets the symbol of its own number, so that whether one belief
// includes another is a question without quantifiers.
void Beliefs::normalise(Context& context) {
  const std::uint32_t first_name = context.symbols;
  std::vector<Value> symbols;
  for (std::uint32_t cell = 0; cell < first_observed_; ++cell) {
    Value& value = context.cells[cell];
    symbols.clear();
    terms_.collect_symbols({&value, 1}, symbols);
    if (std::ranges::none_of(symbols, [&](Value symbol) { return is_hidden(symbol); })) continue;
    const Value name = Value::symbol(first_name + cell, value.sort());
    context.path.push_back(terms_.equal(name, std::exchange(value, name), name.sort()));
  }
  context.path = projector_.reduce(
      context.path, [&](Value symbol) { return is_hidden(symbol) && symbol.number() < first_name; });
  const auto rename = [&](Value symbol) {
    if (symbol.number() >= first_name) return Value::symbol(symbol.number() - first_name, symbol.sort());
    return symbol.number() < first_observed_ ? Value::symbol(first_name + symbol.number(), symbol.sort())
                                             : symbol;
  };
  terms_.substitute(context.cells, rename);
  terms_.substitute(context.path, rename);
  for (Value& cell : context.cells) {
    if (!cell.is_symbol() || !is_hidden(cell)) continue;
    for (const Value formula : context.path) {
      const std::optional<Value> definition = definition_in(terms_, formula, cell);
      symbols.clear();
      if (definition) terms_.collect_symbols({&*definition, 1}, symbols);
      if (!definition || std::ranges::any_of(symbols, [&](Value symbol) { return is_hidden(symbol); }))
        continue;
      const Value name = std::exchange(cell, *definition);
      terms_.substitute(context.path, [&](Value symbol) { return symbol == name ? cell : symbol; });
      break;
    }
  }
  // Pairing bounds leaves many that follow from the others.
  std::vector<Value> settled;
  std::vector<Value> live;
  for (const Value formula : std::exchange(context.path, {})) append_conjuncts(formula, context.path);
  for (const Value formula : context.path) {
    symbols.clear();
    terms_.collect_symbols({&formula, 1}, symbols);
    (std::ranges::any_of(symbols, [&](Value symbol) { return is_hidden(symbol); }) ? live : settled)
        .push_back(formula);
  }
  context.path.clear();
  append_conjuncts(terms_.conjunction(settled), context.path);
  append_conjuncts(projector_.simplified(terms_.conjunction(live), context.path), context.path);
  context.symbols = std::max(first_fresh_, first_unused(context.cells, context.path));
}

/// Returns whether it is new.
bool Beliefs::add(Belief belief) {
  if (belief.progress == off_course && resting_.size() + speaking_.size() >= most_beliefs)
    return complete_ = false;
  if (belief.count < belief.events->seen().size()) {
    speaking_.push_back(std::move(belief));
    return true;
  }
  normalise(belief.context);
  if (std::ranges::any_of(belief.context.path, &Value::is_false)) return false;
  for (const Belief& known : resting_) {
    if (known.context.cells != belief.context.cells) continue;
    if (known.progress != belief.progress && belief.progress != off_course) continue;
    const Value beyond = terms_.negation(terms_.conjunction(known.context.path));
    if (!projector_.possible(belief.context.path, beyond)) return false;
  }
  resting_.push_back(std::move(belief));
  return true;
}

/// Returns where the belief can stay silent for `delay`: it has a step that late, or none without an input.
Value Beliefs::expand(const Belief& belief, StmtId statement, Value delay) {
  const Context& before = belief.context;
  Outcomes outcomes = run_.evaluator().run(statement, before);
  complete_ &= !outcomes.cut && outcomes.endless == none<RoutineId>;
  std::vector<Value> silences;
  std::vector<Value> unprompted;
  for (Outcome& outcome : outcomes.list) {
    complete_ &= !outcome.faulted;
    if (outcome.faulted) continue;
    const std::vector<Value> path = outcome.context.path;
    const auto events = run_.events(outcome);
    const bool hidden = events->seen().empty();
    const Value time = hidden ? run_.time(outcome.context) : events->seen()[0].time;
    complete_ &= !events->lacks_orders();
    if (!delay.is_constant())
      silences.push_back(visible_part(path, terms_.compare(TermKind::greater_equal, time, delay)));
    if (!events->prompted()) {
      unprompted.push_back(
          projector_.exists({path.begin() + std::ssize(before.path), path.end()},
                            [&](Value symbol) { return symbol.number() >= before.symbols; }));
    }
    const bool on_course = belief.progress < test_.steps.size() &&
                           run_.executor().fired(outcome) == test_.steps[belief.progress].fired;
    const bool is_new = add({std::move(outcome.context), on_course ? belief.progress + 1 : off_course, events,
                             belief.events == nullptr});
    // Hidden steps that lead back may go on for ever.
    if (hidden && !events->prompted() && !is_new && delay.is_constant())
      silences.push_back(visible_part(path, Value::boolean(true)));
  }
  silences.push_back(visible_part(before.path, terms_.negation(terms_.disjunction(unprompted))));
  return terms_.disjunction(silences);
}

std::vector<std::size_t> Beliefs::next_events(const Belief& belief) {
  std::vector<std::size_t> next;
  for (std::size_t i = 0; i < belief.events->seen().size(); ++i) {
    if (belief.events->can_follow(i, belief.count, belief.taken)) next.push_back(i);
  }
  return next;
}

Value Beliefs::time_of(const Belief& belief, std::size_t event) {
  return terms_.subtract(belief.events->seen()[event].time, belief.elapsed);
}

Value Beliefs::matches(const Belief& belief, std::size_t event, Value delay,
                       const std::vector<Value>& values) {
  const StepEvents::Seen& seen = belief.events->seen()[event];
  const std::vector<Field>& fields = run_.interface().ports[run_.port_of(seen)].fields;
  std::vector<Value> equations{terms_.equal(time_of(belief, event), delay, Sort::rational)};
  for (std::size_t i = 0; i < values.size(); ++i) {
    equations.push_back(terms_.equal(belief.events->values(seen)[i], values[i], fields[i].sort));
  }
  return terms_.conjunction(equations);
}

Expectation Beliefs::look_ahead(std::size_t stage) {
  const Value delay = oracle_.delay(stage);
  std::vector<Value> silences;
  // NOLINTNEXTLINE(modernize-loop-convert): expanding adds to the list.
  for (std::size_t i = 0; i < resting_.size(); ++i) {
    silences.push_back(expand(Belief(resting_[i]), run_.executor().model().step, delay));
  }
  Expectation expectation{.complete = complete_};
  for (const Belief& belief : speaking_) {
    // Initialisation has no belief before it, and the rest of a step is owed once it has begun.
    const bool is_under_way = belief.count > 0 || belief.initialises;
    for (const std::size_t event : next_events(belief)) {
      const PortId port = run_.port_of(belief.events->seen()[event]);
      const bool is_output = run_.interface().ports[port].direction == Direction::output;
      if (is_under_way && (!is_output || !delay.is_constant())) {
        const Value not_yet = terms_.compare(TermKind::greater_equal, time_of(belief, event), delay);
        silences.push_back(visible_part(belief.context.path, is_output ? not_yet : Value::boolean(true)));
      }
      if (!is_output) continue;
      const Value fits = matches(belief, event, delay, oracle_.values(stage, port));
      expectation.allowed[port] =
          terms_.either(expectation.allowed[port], visible_part(belief.context.path, fits));
    }
  }
  expectation.silent = terms_.disjunction(silences);
  return expectation;
}

void Beliefs::observe(PortId port, Value delay, const std::vector<Value>& values) {
  resting_.clear();
  for (const Belief& before : std::exchange(speaking_, {})) {
    for (const std::size_t event : next_events(before)) {
      if (run_.port_of(before.events->seen()[event]) != port) continue;
      const Value fits = matches(before, event, delay, values);
      if (!projector_.possible(before.context.path, fits)) continue;
      Belief after = before;
      append_conjuncts(fits, after.context.path);
      ++after.count;
      after.taken |= StepEvents::bit(event);
      after.elapsed = terms_.add(after.elapsed, delay);
      run_.rewind(after.context, delay);
      add(std::move(after));
    }
  }
}

}  // namespace trawl::testing
