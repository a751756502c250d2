#include "coordinator/testing/generation/expectations.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "coordinator/testing/generation/beliefs.hpp"
#include "worker/solver/formulas.hpp"

namespace trawl::testing {
namespace {

constexpr std::uint32_t sorts = 4;

}  // namespace

Oracle::Oracle(const Suite& suite)
    : run_(suite.model, suite.unseen), first_observed_(run_.evaluator().cells().size()) {
  for (const Port& port : run_.interface().ports) {
    stage_width_ = std::max<std::uint32_t>(stage_width_, 1 + sorts * port.fields.size());
  }
}

Value Oracle::delay(std::size_t stage) const {
  return run_.interface().timed ? Value::symbol(first_observed_ + stage * stage_width_, Sort::rational)
                                : Value();
}

std::vector<Value> Oracle::values(std::size_t stage, PortId port) const {
  std::vector<Value> symbols;
  for (const Field& field : run_.interface().ports[port].fields) {
    const std::size_t place = 1 + sorts * symbols.size() + static_cast<std::size_t>(field.sort);
    symbols.push_back(Value::symbol(first_observed_ + stage * stage_width_ + place, field.sort));
  }
  return symbols;
}

bool Oracle::is_from(Value symbol, std::size_t first) const {
  return symbol.number() >= first_observed_ + first * stage_width_;
}

bool Oracle::is_delay(Value symbol) const { return (symbol.number() - first_observed_) % stage_width_ == 0; }

std::string Oracle::name_of(Value symbol) const {
  const std::uint32_t stage = (symbol.number() - first_observed_) / stage_width_ + 1;
  if (is_delay(symbol)) return fmt::format("d{}", stage);
  const std::uint32_t field = ((symbol.number() - first_observed_) % stage_width_ - 1) / sorts + 1;
  return fmt::format("{}{}_{}", "birt"[static_cast<int>(symbol.sort())], stage, field);
}

Value Oracle::constant(const std::string& spelling, const Field& field) {
  std::string word = spelling;
  if (spelling.starts_with('"')) {
    const auto text = nlohmann::json::parse(spelling, nullptr, false);
    word = text.is_string() ? text.get<std::string>() : spelling.substr(1, spelling.size() - 2);
  }
  for (const auto& [number, name] : field.names) {
    if (name == word) return run_.terms().integer(number);
  }
  return run_.executor().constant(word, field.sort).value();
}

std::vector<Expectation> Oracle::expect(const Test& test, Inputs inputs) {
  Terms& terms = run_.terms();
  terms.reset();
  const std::vector<TimedEvent>& events = test.trace.events;
  Beliefs beliefs(*this, test, first_observed_, first_observed_ + (events.size() + 1) * stage_width_);
  Projector& projector = beliefs.projector();
  std::vector<Expectation> stages;
  std::vector<Value> histories;
  std::vector<Value> plan;
  for (std::size_t stage = 0;; ++stage) {
    histories.push_back(beliefs.history());
    stages.push_back(beliefs.look_ahead(stage));
    if (stage == events.size()) break;
    const TimedEvent& event = events[stage];
    const Port& port = run_.interface().ports[event.port];
    std::vector<Value> seen = values(stage, event.port);
    plan.push_back(Value::boolean(true));
    if (inputs == Inputs::planned && port.direction == Direction::input) {
      for (std::size_t i = 0; i < seen.size(); ++i) seen[i] = constant(event.values[i], port.fields[i]);
      plan.back() = terms.equal(delay(stage), terms.number(event.delay), Sort::rational);
    }
    stages.back().port = event.port;
    beliefs.observe(event.port, delay(stage), seen);
  }

  Value ahead = stages.back().on_course = beliefs.arrival();
  for (std::size_t stage = events.size(); stage-- > 0;) {
    stages[stage].on_course = ahead;
    ahead = projector.exists({ahead, plan[stage]}, [&](Value symbol) { return is_from(symbol, stage); });
  }

  std::vector<Value> passed;
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    Expectation& expectation = stages[stage];
    std::vector<Value>& known = expectation.known = passed;
    append_conjuncts(histories[stage], known);
    append_conjuncts(terms.compare(TermKind::greater_equal, delay(stage), Value()), known);
    expectation.on_course = projector.simplified(expectation.on_course, known);
    expectation.silent = projector.simplified(expectation.silent, known);
    for (auto& [port, formula] : expectation.allowed) formula = projector.simplified(formula, known);
    std::erase_if(expectation.allowed, [](const auto& entry) { return entry.second.is_false(); });
    // A tester with a tolerance may be just off course without knowing it.
    if (inputs == Inputs::open && !expectation.on_course.is_false())
      append_conjuncts(expectation.on_course, passed);
  }
  return stages;
}

}  // namespace trawl::testing
