#include "worker/conformance/matcher.hpp"

#include <algorithm>

#include "common/term/numbers.hpp"

namespace trawl::conformance {
namespace {

constexpr std::size_t most_orders = 1000;

Value equals(StepRunner& runner, Value value, const Datum& datum) {
  if (datum.kind == Datum::Kind::unrecorded) return Value::boolean(true);
  const Value recorded = runner.value_of(datum);
  if (value.is_constant()) return Value::boolean(value == recorded);
  if (value.sort() == Sort::boolean && !recorded.is_true() && !recorded.is_false())
    return Value::boolean(false);
  return runner.terms().equal(value, recorded, value.sort());
}

}  // namespace

bool same_port(const StepEvents::Seen& event, const Observation& observation) {
  return event.values == observation.values.size() && std::ranges::count(observation.events, event.event) > 0;
}

void Matcher::begin() {
  count_ = 0;
  elapsed_ = Value();
  matches_.assign(1, {0, Value::boolean(true)});
}

Value Matcher::due(const Observation& observation) {
  if (!runner_.timed()) return {};
  return runner_.terms().add(elapsed_, from_mpq(runner_.terms(), observation.delay));
}

Value Matcher::not_before(Value time, const Observation& observation) {
  return runner_.terms().compare(TermKind::greater_equal, time, due(observation));
}

Value Matcher::not_after(Value time, const Observation& observation) {
  Terms& terms = runner_.terms();
  const Value tolerance = from_mpq(terms, runner_.origin);
  return terms.compare(TermKind::less_equal, time,
                       terms.add(due(observation), terms.add(tolerance, tolerance)));
}

Value Matcher::on_time(Value time, const Observation& observation) {
  if (runner_.origin == 0) return runner_.terms().compare(TermKind::equal, time, due(observation));
  return runner_.terms().both(not_before(time, observation), not_after(time, observation));
}

Value Matcher::same_values(const StepEvents::Seen& event, const Observation& observation) {
  Terms& terms = runner_.terms();
  const std::span<const Value> values = runner_.events().values(event);
  Value condition = Value::boolean(true);
  for (std::size_t i = 0; i < values.size() && !condition.is_false(); ++i)
    condition = terms.both(condition, equals(runner_, values[i], observation.values[i]));
  return condition;
}

bool Matcher::advance(const Observation& observation) {
  const StepEvents& events = runner_.events();
  Terms& terms = runner_.terms();
  longer_.clear();
  for (const Match& match : matches_) {
    for (std::size_t i = 0; i < events.seen().size(); ++i) {
      const StepEvents::Seen& event = events.seen()[i];
      if (!events.can_follow(i, count_, match.taken) || !same_port(event, observation)) continue;
      Value condition = terms.both(match.condition, same_values(event, observation));
      if (!condition.is_false()) condition = terms.both(condition, on_time(event.time, observation));
      const Match next{match.taken | StepEvents::bit(i), condition};
      if (condition.is_false() || std::ranges::count(longer_, next) > 0) continue;
      if (longer_.size() < most_orders) {
        longer_.push_back(next);
      } else {
        runner_.doubts.note("the events of a step can come in too many orders");
      }
    }
  }
  if (longer_.empty()) return false;
  std::swap(matches_, longer_);
  elapsed_ = due(observation);
  ++count_;
  return true;
}

}  // namespace trawl::conformance
