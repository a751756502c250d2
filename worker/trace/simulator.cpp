#include "worker/trace/simulator.hpp"

#include <algorithm>

#include "worker/search/stepper.hpp"

namespace trawl {

const std::vector<Outcome>& Simulator::options() {
  if (options_) return *options_;
  if (halted()) return options_.emplace();
  const Model& model = executor_.model();
  Outcomes outcomes = executor_.run(trace_.moves.size(), context_);
  if (outcomes.list.empty() && outcomes.endless != none<RoutineId>) {
    halt_at(endless_step);
  } else if (outcomes.list.empty() && model.deadlock != none<SiteId> && !trace_.moves.empty()) {
    if (!executor_.evaluator().deadlock(context_, outcomes).is_false()) halt_at(model.deadlock);
  }
  return options_.emplace(std::move(outcomes.list));
}

std::optional<Simulator::Step> Simulator::with_inputs(std::size_t index, Value condition) {
  if (condition.is_false()) return std::nullopt;
  const std::vector<Outcome>& all = options();
  Step step{{executor_.fired(all[index])}, all[index]};
  if (step.outcome.context.symbols > 0) {
    const auto valuation = executor_.evaluator().witness(step.outcome.context, condition);
    if (!valuation) return std::nullopt;
    step.move.inputs = executor_.inputs_for(unknowns_of(step.outcome), *valuation);
  }
  if (!executor_.settle(step.outcome, step.move.inputs)) return std::nullopt;
  for (std::size_t i = 0; i < index; ++i) {
    Valuation valuation;
    step.move.choice +=
        executor_.fired(all[i]) == step.move.fired && executor_.bind(all[i], step.move.inputs, valuation);
  }
  return step;
}

Value Simulator::random_value(Sort sort, int attempt) {
  constexpr std::int64_t spans[] = {200, 20, 6, 2};
  if (sort == Sort::boolean) return Value::boolean(random_() % 2 == 0);
  const std::int64_t span = spans[attempt];
  return Value::small(static_cast<std::int64_t>(random_() % (span + 1)) - span / 4);
}

std::optional<Simulator::Step> Simulator::with_random_inputs(std::size_t index, Value condition) {
  constexpr int attempts = 4;
  // Each costs a question about all before it. The solver picks the rest.
  constexpr std::size_t most_drawn = 100;
  const Outcome& outcome = options()[index];
  Terms& terms = executor_.terms();
  std::vector<Value> unknowns = unknowns_of(outcome);
  unknowns.resize(std::min(unknowns.size(), most_drawn));
  for (const Value unknown : unknowns) {
    for (int attempt = 0; attempt < attempts && unknown.sort() != Sort::text; ++attempt) {
      const Value pinned =
          terms.both(condition, terms.equal(unknown, random_value(unknown.sort(), attempt), unknown.sort()));
      if (executor_.evaluator().solver().satisfiable(outcome.context.path, pinned) != Answer::yes) continue;
      condition = pinned;
      break;
    }
  }
  return with_inputs(index, condition);
}

std::optional<Simulator::Step> Simulator::random_step() {
  const std::size_t count = options().size();
  const std::size_t first = count == 0 ? 0 : random_() % count;
  for (std::size_t i = 0; i < count; ++i) {
    if (auto step = with_random_inputs((first + i) % count, Value::boolean(true))) return step;
  }
  return std::nullopt;
}

void Simulator::take(Step step) {
  trace_.target = {};
  for (const LogEntry& entry : step.outcome.log) {
    if (entry.kind != LogEntry::Kind::finding || halted()) continue;
    const Site& site = executor_.model().sites[SiteId{entry.id}];
    if (site.kind == SiteKind::outgrown) throw Outgrown{site.key};
    halt_at(SiteId{entry.id});
  }
  trace_.moves.push_back(std::move(step.move));
  context_ = std::move(step.outcome.context);
  options_.reset();
}

void Simulator::load(Trace trace) {
  trace_ = std::move(trace);
  context_ = executor_.execute(trace_);
  options_.reset();
}

void Simulator::undo() {
  if (!trace_.moves.empty()) trace_.moves.pop_back();
  load({.moves = std::move(trace_.moves)});
}

void Simulator::halt_at(SiteId site) { trace_.target = {.kind = Target::Kind::site, .sites = {site}}; }

}  // namespace trawl
