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
  for (const VarId variable : {timer.running, timer.clock, timer.deadline}) {
    if (variable != none<VarId>) steps.push_back(out_.set(variable, 0));
  }
  for (const VarId variable : timer.values) steps.push_back(out_.set(variable, 0));
  return out_.sequence(steps);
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
    std::vector<StmtId> steps{start(timer, delay)};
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

StmtId Timers::stopper(const Group& group) {
  const auto [entry, added] = stoppers_.try_emplace(group);
  if (added) entry->second = out_.routine("cancel " + group.second.value_or("all"));
  return out_.call(entry->second);
}

StmtId Timers::cancel(std::size_t chart, const std::string& id) { return stopper({chart, id}); }

StmtId Timers::cancel_all(std::size_t chart) { return stopper({chart, std::nullopt}); }

void Timers::conclude() {
  for (const auto& [group, routine] : stoppers_) {
    std::vector<StmtId> steps;
    for (auto [member, end] = members_.equal_range(group); member != end; ++member)
      steps.push_back(stop(*member->second));
    const StmtId body = out_.sequence(steps);
    out_.model().routines[routine].body = body;
  }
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

StmtId Timers::expiries(const std::vector<ExprId>& busy) {
  std::vector<StmtId> ways;
  for (const Timer& timer : timers_) {
    const ExprId due = timer.clock == none<VarId>
                           ? out_.boolean(true)
                           : out_.binary(Op::less_equal, timer.due, out_.load(timer.clock));
    const StmtId ready = busy.empty() ? out_.skip() : out_.assume(out_.negation(busy[timer.chart]));
    ways.push_back(
        out_.sequence({ready, out_.assume(out_.load(timer.running)), out_.assume(due), timer.expiry()}));
  }
  return out_.choice(ways);
}

ExprId Timers::none_due() {
  std::vector<ExprId> early;
  for (const Timer& timer : timers_) {
    if (timer.clock == none<VarId>) continue;
    early.push_back(out_.any(
        {out_.negation(out_.load(timer.running)), out_.binary(Op::less, out_.load(timer.clock), timer.due)}));
  }
  return out_.all(early);
}

ExprId Timers::surplus() {
  ExprId sum = out_.constant(0);
  for (const ExprId each : surpluses_) sum = out_.binary(Op::add, sum, each);
  return sum;
}

}  // namespace trawl::statechart
