#include "coordinator/import/sequence/stopwatches.hpp"

#include <fmt/core.h>

#include <numeric>

#include "coordinator/import/sequence/decisions.hpp"

namespace trawl::sequence {
namespace {

std::optional<Limit> negated(std::optional<Limit> limit) {
  if (limit) limit->nanoseconds = -limit->nanoseconds;
  return limit;
}

/// The same constraint, measured from its other end.
Timing turned(const Timing& timing) {
  return {{timing.span.to, timing.span.from}, negated(timing.high), negated(timing.low), timing.position};
}

/// Whether `timing.span.from` may come first.
bool allows_order(const Timing& timing) {
  return !timing.high || timing.high->nanoseconds >= (timing.high->strict ? 1 : 0);
}

}  // namespace

Stopwatches::Stopwatches(Builder& builder, const Diagram& diagram, const Flow& flow)
    : b_(builder), diagram_(diagram), flow_(flow), effects_(diagram.occurrences.size()) {
  for (const Timing& timing : diagram.timings) {
    const auto [from, to] = timing.span;
    if (flow.context_of[to] == absent || (from != absent && flow.context_of[from] == absent)) continue;
    if (from == to && flow.contexts[flow.context_of[to]].repeats < 2) continue;
    met_.emplace_back(timing.position, add_counter(b_.model(), "met", 0, 1, timing.position));
    if (from == absent) {
      watch_instant(timing);
    } else if (from != to && flow.context_of[from] == flow.context_of[to]) {
      watch_rounds(timing);
    } else {
      watch_latest(flow.rank_of[from] <= flow.rank_of[to] ? timing : turned(timing));
    }
  }
}

VarId Stopwatches::add_clock(Position position) {
  Model& model = b_.model();
  const int earlier = clocks_by_line_[position.line]++;
  return model.variables.add({.name = fmt::format("clock_line{}{}", position.line,
                                                  earlier > 0 ? fmt::format("_{}", earlier + 1) : ""),
                              .sort = Sort::rational,
                              .role = Role::clock,
                              .position = position});
}

void Stopwatches::rest_unless(ExprId running, VarId clock) {
  rests_.push_back(b_.branch(running, b_.skip(), b_.assign(clock, b_.constant(0))));
}

ExprId Stopwatches::time(std::int64_t nanoseconds) {
  constexpr std::int64_t per_unit = 1'000'000;
  const std::int64_t common = std::gcd(nanoseconds, per_unit);
  if (common == per_unit) return b_.constant(nanoseconds / per_unit);
  return b_.number(fmt::format("{}/{}", nanoseconds / common, per_unit / common), Sort::rational);
}

ExprId Stopwatches::not_late(VarId clock, const Timing& timing) {
  if (!timing.high) return b_.boolean(true);
  return b_.binary(timing.high->strict ? Op::less : Op::less_equal, b_.load(clock),
                   time(timing.high->nanoseconds));
}

StmtId Stopwatches::test(VarId clock, const Timing& timing) {
  std::vector<StmtId> steps{b_.assume(not_late(clock, timing))};
  if (timing.low && timing.low->nanoseconds >= (timing.low->strict ? 0 : 1)) {
    steps.push_back(b_.assume(b_.binary(timing.low->strict ? Op::less : Op::less_equal,
                                        time(timing.low->nanoseconds), b_.load(clock))));
  }
  steps.push_back(b_.assign(met_.back().second, b_.constant(1)));
  return b_.sequence(steps);
}

void Stopwatches::watch_instant(const Timing& timing) {
  if (since_start_ == none<VarId>) since_start_ = add_clock(timing.position);
  effects_[timing.span.to].push_back(test(since_start_, timing));
  if (flow_.context_of[timing.span.to] == 0)
    deadlines_.push_back(b_.any({has_value(b_, met_.back().second, 1), not_late(since_start_, timing)}));
}

// The two ends need not happen equally often, so the second is measured from the latest of the first.
void Stopwatches::watch_latest(const Timing& timing) {
  const auto [from, to] = timing.span;
  const Index start = flow_.context_of[from];
  const Index end = flow_.context_of[to];
  const Index loop = flow_.contexts[end].loop;
  const VarId clock = add_clock(timing.position);
  const VarId running = add_counter(b_.model(), "running", 0, 1, timing.position);
  rest_unless(has_value(b_, running, 1), clock);
  const bool tested_again = loop != absent && !flow_.encloses(loop, start);
  const StmtId stop = tested_again ? b_.skip() : b_.assign(running, b_.constant(0));
  effects_[to].push_back(
      b_.branch(has_value(b_, running, 1), b_.sequence({test(clock, timing), stop}), b_.skip()));
  effects_[from].push_back(
      b_.sequence({b_.assign(clock, b_.constant(0)), b_.assign(running, b_.constant(1))}));
  if (from != to && flow_.encloses(end, start) && flow_.contexts[start].loop == loop)
    deadlines_.push_back(b_.any({has_value(b_, running, 0), not_late(clock, timing)}));
}

// Either end may come first, and be some rounds ahead. Each of those rounds has a clock in a ring.
void Stopwatches::watch_rounds(const Timing& timing) {
  const bool one_lifeline =
      diagram_.occurrences[timing.span.from].lifelines == diagram_.occurrences[timing.span.to].lifelines;
  const std::int64_t room = one_lifeline ? 1 : flow_.contexts[flow_.context_of[timing.span.to]].room;
  std::vector<VarId> clocks(room);
  for (VarId& clock : clocks) clock = add_clock(timing.position);
  const VarId ahead = add_counter(b_.model(), "ahead", -room, room, timing.position);
  const VarId oldest = add_counter(b_.model(), "oldest", 0, room - 1, timing.position);
  const auto in_ring = [&](ExprId offset) {
    return b_.binary(Op::remainder, b_.binary(Op::add, b_.load(oldest), offset), b_.constant(room));
  };
  for (std::int64_t i = 0; i < room; ++i) {
    const ExprId turn = b_.binary(
        Op::remainder, b_.binary(Op::subtract, b_.constant(room + i), b_.load(oldest)), b_.constant(room));
    rest_unless(b_.any({b_.binary(Op::less, turn, b_.load(ahead)),
                        b_.binary(Op::less, turn, b_.unary(Op::negate, b_.load(ahead)))}),
                clocks[i]);
  }
  for (const int sign : {1, -1}) {
    const Timing own = sign > 0 ? timing : turned(timing);
    const ExprId lead = sign > 0 ? b_.load(ahead) : b_.unary(Op::negate, b_.load(ahead));
    const ExprId behind = b_.binary(Op::less, lead, b_.constant(0));
    const ExprId leads = b_.binary(Op::less, b_.constant(0), lead);
    std::map<std::int64_t, StmtId> resets;
    std::map<std::int64_t, StmtId> tests;
    for (std::int64_t i = 0; i < room; ++i) {
      resets[i] = b_.assign(clocks[i], b_.constant(0));
      if (allows_order(turned(own))) tests[i] = test(clocks[i], turned(own));
      if (!allows_order(own)) continue;
      deadlines_.push_back(
          b_.any({b_.negation(b_.all({leads, has_value(b_, oldest, i)})), not_late(clocks[i], own)}));
    }
    const StmtId start = b_.sequence({b_.assume(b_.binary(Op::less, lead, b_.constant(room))),
                                      b_.select(in_ring(lead), resets, b_.fail())});
    const ExprId after = b_.conditional(has_value(b_, ahead, -sign), b_.constant(0), in_ring(b_.constant(1)));
    const StmtId stop = b_.sequence({b_.select(b_.load(oldest), tests, b_.fail()), b_.assign(oldest, after)});
    effects_[own.span.from].push_back(b_.sequence(
        {b_.branch(behind, stop, allows_order(own) ? start : b_.fail()), increase(b_, ahead, sign)}));
  }
}

}  // namespace trawl::sequence
