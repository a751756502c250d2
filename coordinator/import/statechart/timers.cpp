#include "coordinator/import/statechart/timers.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl::statechart {
namespace {

constexpr std::uint32_t most_pending = 32;

bool is_constant(const Model& model, ExprId id) {
  const Expr& expr = model.exprs[id];
  return expr.op != Op::load && std::ranges::all_of(expr.operands, [&](ExprId operand) {
           return operand == none<ExprId> || is_constant(model, operand);
         });
}

/// By name, so that the code made of them does not depend on the order of the file.
std::vector<const Timers::Timer*> ranked(const std::deque<Timers::Timer>& timers, const Model& model) {
  std::vector<const Timers::Timer*> found;
  for (const Timers::Timer& timer : timers) {
    if (timer.rank != none<VarId>) found.push_back(&timer);
  }
  std::ranges::sort(found, {}, [&](const Timers::Timer* timer) {
    return std::string_view(model.variables[timer->rank].name);
  });
  return found;
}

}  // namespace

Timers::Timer& Timers::add(std::size_t chart, const std::string& name, std::optional<ExprId> delay) {
  std::string unique = out_.qualified(chart, name);
  if (const int copy = ++namesakes_[unique]; copy > 1) unique += fmt::format("#{}", copy);
  Timer& timer = timers_.emplace_back(Timer{chart, out_.flag("pending(" + unique + ")", Role::internal)});
  members_.emplace(Group{chart, std::nullopt}, &timer);
  if (!delay) return timer;
  auto& variables = out_.model().variables;
  timer.clock = variables.add({.name = "clock(" + unique + ")", .sort = Sort::rational, .role = Role::clock});
  timer.due = *delay;
  if (!is_constant(out_.model(), *delay)) {
    timer.deadline = variables.add({.name = "delay(" + unique + ")", .sort = out_.sort(*delay)});
    timer.due = out_.load(timer.deadline);
  } else if (out_.constant_value(*delay).value_or(0) < 0) {
    timer.due = out_.constant(0);
  }
  return timer;
}

// The clock of a timer that does not run is zero.
StmtId Timers::start(const Timer& timer, std::optional<ExprId> delay) {
  if (timer.deadline == none<VarId>) return out_.set(timer.running, 1);
  const ExprId zero = out_.constant(0);
  return out_.sequence(
      {out_.assign(timer.deadline, out_.conditional(out_.binary(Op::less, *delay, zero), zero, *delay)),
       out_.set(timer.running, 1)});
}

StmtId Timers::stop(const Timer& timer) {
  std::vector<StmtId> steps;
  for (const VarId variable : {timer.running, timer.clock, timer.deadline, timer.rank, timer.latest}) {
    if (variable != none<VarId>) steps.push_back(out_.set(variable, 0));
  }
  for (const VarId variable : timer.values) steps.push_back(out_.set(variable, 0));
  return out_.sequence(steps);
}

StmtId Timers::take_rank(Timer& timer) {
  if (timer.clock == none<VarId>) return out_.skip();
  const auto [last, added] = last_ranks_.try_emplace(timer.chart);
  if (added)
    last->second = out_.counter(out_.qualified(timer.chart, "(delayed sends)"), INT32_MAX, Role::internal);
  timer.rank = out_.counter(out_.model().variables[timer.running].name + ".rank", INT32_MAX, Role::internal);
  return out_.sequence({out_.increase(last->second, 1), out_.assign(timer.rank, out_.load(last->second))});
}

StmtId Timers::take_id(Timer& timer, const std::string& id) {
  if (!id.starts_with('(')) return out_.skip();
  timer.latest = out_.flag(out_.model().variables[timer.running].name + ".latest", Role::internal);
  return out_.sequence({for_members(replacers_, {timer.chart, id}, "replace "), out_.set(timer.latest, 1)});
}

StmtId Timers::send_later(std::size_t chart, const std::string& name, const std::string& id,
                          std::optional<ExprId> delay, const std::vector<ExprId>& values,
                          const std::function<StmtId(const std::vector<ExprId>&)>& deliver) {
  const std::string place = "the number of pending sends of " + out_.qualified(chart, name);
  const std::uint32_t room = out_.room(place, 2, most_pending);
  StmtId send = out_.overflow(place, room, most_pending);
  ExprId pending = out_.constant(0);
  for (std::uint32_t copy = 0; copy < room; ++copy) {
    Timer& timer = add(chart, name, delay);
    members_.emplace(Group{chart, id}, &timer);
    std::vector<StmtId> steps{start(timer, delay), take_rank(timer), take_id(timer, id)};
    std::vector<StmtId> recall;
    std::vector<ExprId> held;
    for (const ExprId value : values) {
      const Sort sort = out_.sort(value);
      const VarId kept = timer.values.emplace_back(out_.model().variables.add(
          {.name = fmt::format("{}.{}", out_.model().variables[timer.running].name, held.size()),
           .sort = sort,
           .range = sort == Sort::boolean ? Range{0, 1} : Range{},
           .role = Role::queue}));
      steps.push_back(out_.assign(kept, value));
      const VarId in_hand = out_.temporary(sort);
      recall.push_back(out_.assign(in_hand, out_.load(kept)));
      held.push_back(out_.load(in_hand));
    }
    recall.push_back(stop(timer));
    timer.expiry = [this, recalled = out_.sequence(recall), held, deliver] {
      return out_.sequence({recalled, deliver(held)});
    };
    send = out_.branch(out_.load(timer.running), send, out_.sequence(steps));
    pending = out_.binary(Op::add, pending, out_.load(timer.running));
  }
  const ExprId one = out_.constant(1);
  surpluses_.push_back(out_.conditional(out_.binary(Op::less, one, pending),
                                        out_.binary(Op::subtract, pending, one), out_.constant(0)));
  return send;
}

/// Calls a routine that `conclude` fills, once all the members are known.
StmtId Timers::for_members(std::map<Group, RoutineId>& routines, const Group& group, const char* verb) {
  const auto [entry, added] = routines.try_emplace(group);
  if (added) entry->second = out_.routine(verb + group.second.value_or("all"));
  return out_.call(entry->second);
}

StmtId Timers::cancel(std::size_t chart, const std::string& id) {
  return for_members(stoppers_, {chart, id}, "cancel ");
}

StmtId Timers::cancel_all(std::size_t chart) {
  return for_members(stoppers_, {chart, std::nullopt}, "cancel ");
}

void Timers::conclude() {
  const auto fill = [&](const Group& group, RoutineId routine, const auto& treat) {
    std::vector<StmtId> steps;
    for (auto [member, end] = members_.equal_range(group); member != end; ++member)
      steps.push_back(treat(*member->second));
    const StmtId body = out_.sequence(steps);
    out_.model().routines[routine].body = body;
  };
  for (const auto& [group, routine] : stoppers_) {
    const bool by_id = group.second.has_value();
    fill(group, routine, [&](const Timer& timer) {
      return by_id && timer.latest != none<VarId> ? out_.when(out_.load(timer.latest), stop(timer))
                                                  : stop(timer);
    });
  }
  for (const auto& [group, routine] : replacers_)
    fill(group, routine, [&](const Timer& timer) { return out_.set(timer.latest, 0); });
}

StmtId Timers::renumber() {
  std::vector<StmtId> steps;
  steps.reserve(last_ranks_.size());
  for (const auto& [chart, last] : last_ranks_) steps.push_back(renumber(chart, last));
  return out_.sequence(steps);
}

StmtId Timers::renumber(std::size_t chart, VarId count) {
  const VarId old = out_.counter("(old rank)", INT32_MAX, Role::scratch);
  const VarId next = out_.counter("(new rank)", INT32_MAX, Role::scratch);
  const RoutineId again = out_.routine("the order of delayed sends");
  std::vector<StmtId> steps{out_.increase(old, 1)};
  for (const Timer* timer : ranked(timers_, out_.model())) {
    if (timer->chart != chart) continue;
    steps.push_back(
        out_.when(out_.binary(Op::equal, out_.load(timer->rank), out_.load(old)),
                  out_.sequence({out_.increase(next, 1), out_.assign(timer->rank, out_.load(next))})));
  }
  steps.push_back(out_.call(again));
  const StmtId body = out_.branch(out_.binary(Op::less, out_.load(old), out_.load(count)),
                                  out_.sequence(steps), out_.assign(count, out_.load(next)));
  out_.model().routines[again].body = body;
  return out_.call(again);
}

StmtId Timers::pass_time(ExprId idle) {
  if (timers_.empty()) return out_.skip();
  const VarId delay =
      out_.model().variables.add({.name = "(delay)", .sort = Sort::rational, .role = Role::scratch});
  std::vector<StmtId> steps{out_.fresh(delay),
                            out_.assume(out_.binary(Op::less_equal, out_.constant(0), out_.load(delay))),
                            out_.assume(out_.any({idle, out_.is(delay, 0)})),
                            out_.add({.kind = StmtKind::elapse, .exprs = {out_.load(delay)}})};
  for (const Timer& timer : timers_) {
    if (timer.clock == none<VarId>) continue;
    steps.push_back(out_.branch(out_.load(timer.running),
                                out_.assume(out_.binary(Op::less_equal, out_.load(timer.clock), timer.due)),
                                out_.set(timer.clock, 0)));
  }
  return out_.sequence(steps);
}

ExprId Timers::is_early(const Timer& timer) {
  return out_.binary(Op::less, out_.load(timer.clock), timer.due);
}

StmtId Timers::expiries(const std::vector<ExprId>& busy) {
  // By chart: fails if a send with a rank below `turn` is due.
  const VarId turn = last_ranks_.empty() ? none<VarId> : out_.counter("(turn)", INT32_MAX, Role::scratch);
  std::map<std::size_t, std::vector<StmtId>> waits;
  for (const Timer* timer : ranked(timers_, out_.model())) {
    const ExprId is_older =
        out_.all({out_.load(timer->running), out_.binary(Op::less, out_.load(timer->rank), out_.load(turn))});
    waits[timer->chart].push_back(out_.when(is_older, out_.assume(is_early(*timer))));
  }
  std::map<std::size_t, StmtId> in_turn;
  for (const auto& [chart, steps] : waits) {
    const RoutineId routine = out_.routine("the turn of a delayed send");
    const StmtId body = out_.sequence(steps);
    out_.model().routines[routine].body = body;
    in_turn[chart] = out_.call(routine);
  }
  std::vector<StmtId> ways;
  for (const Timer& timer : timers_) {
    const ExprId due = timer.clock == none<VarId>
                           ? out_.boolean(true)
                           : out_.binary(Op::less_equal, timer.due, out_.load(timer.clock));
    const StmtId ready = out_.assume(out_.negation(busy[timer.chart]));
    const StmtId first =
        timer.rank == none<VarId>
            ? out_.skip()
            : out_.sequence({out_.assign(turn, out_.load(timer.rank)), in_turn.at(timer.chart)});
    ways.push_back(out_.sequence(
        {ready, out_.assume(out_.load(timer.running)), out_.assume(due), first, timer.expiry()}));
  }
  return out_.choice(ways);
}

ExprId Timers::none_due() {
  std::vector<ExprId> early;
  for (const Timer& timer : timers_) {
    if (timer.clock == none<VarId>) continue;
    early.push_back(out_.any({out_.negation(out_.load(timer.running)), is_early(timer)}));
  }
  return out_.all(early);
}

ExprId Timers::surplus() {
  ExprId sum = out_.constant(0);
  for (const ExprId each : surpluses_) sum = out_.binary(Op::add, sum, each);
  return sum;
}

}  // namespace trawl::statechart
