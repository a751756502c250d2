#include "coordinator/import/lsc/consistency.hpp"

#include <algorithm>

#include "coordinator/import/lsc/when_checking.hpp"

namespace trawl::lsc {

Consistency::Consistency(Builder& builder, const Charts& charts, const std::vector<std::uint32_t>& outgrown,
                         std::uint32_t first_key, bool symbolic)
    : b_(builder),
      charts_(charts),
      symbolic_(symbolic),
      judging_(add_flag("judging")),
      cause_(b_.model().variables.add(
          {.name = "cause", .range = {0, std::ssize(charts.messages)}, .role = Role::internal})),
      lost_(add_flag("lost")),
      save_(b_.skip()),
      forget_(b_.skip()) {
  for (std::uint32_t message = 0; message < charts.messages.size(); ++message) {
    if (!charts.messages[message].input) continue;
    if (std::ranges::count(outgrown, first_key + message) > 0) {
      risky_.insert(message);
    } else {
      escalations_[message + 1] =
          b_.fault(b_.site(SiteKind::outgrown, "an input is risky", first_key + message));
    }
  }
}

VarId Consistency::add_flag(const std::string& name) {
  return b_.model().variables.add(
      {.name = name, .sort = Sort::boolean, .range = {0, 1}, .role = Role::internal});
}

StmtId Consistency::init() { return when_checking(b_, "safety", b_.assign(judging_, b_.boolean(true))); }

StmtId Consistency::violate(Position position, const std::string& message) {
  b_.at(position);
  const StmtId report = b_.fault(b_.site(SiteKind::assertion, message));
  const StmtId if_risky =
      symbolic_ ? b_.branch(b_.load(lost_), report, b_.fail())
                : b_.sequence({b_.assign(lost_, b_.boolean(true)), b_.add({.kind = StmtKind::stop})});
  // Nothing has been chosen yet while the input itself is performed.
  const StmtId judgement =
      b_.branch(b_.load(cause_), b_.select(b_.load(cause_), escalations_, if_risky), report);
  return b_.sequence({b_.assume(b_.load(judging_)), judgement});
}

StmtId Consistency::add_return(const Play& play) {
  Model& model = b_.model();
  std::vector<StmtId> saves;
  std::vector<StmtId> clears;
  std::vector<StmtId> restores{b_.assign(lost_, b_.boolean(false))};
  for (const VarId id : play.state) {
    Variable twin = model.variables[id];
    twin.name += " at the input";
    twin.role = Role::internal;
    const VarId saved = model.variables.add(twin);
    for (std::uint32_t cell = 0; cell < twin.cells(); ++cell) {
      const ExprId index = twin.dimensions.empty() ? none<ExprId> : b_.constant(cell);
      saves.push_back(b_.assign(saved, index, b_.load(id, index)));
      clears.push_back(b_.assign(saved, index, b_.constant(0)));
      restores.push_back(b_.assign(id, index, b_.load(saved, index)));
    }
  }
  save_ = b_.sequence(saves);
  forget_ = b_.sequence(clears);

  const std::string message = "the last input leaves the charts no legal way on";
  b_.at(charts_.messages[*risky_.begin()].position);
  if (risky_.size() > 1) b_.at(charts_.charts[0].position);
  model.agenda.divergence = b_.site(SiteKind::assertion, message);
  model.agenda.running = model.predicates.add({message, b_.load(lost_)});
  const ExprId rests = b_.negation(b_.any({play.busy, b_.load(lost_)}));
  model.agenda.stopped = model.predicates.add({"the charts rest", b_.any({rests, play.open})});
  const TransitionId back = model.transitions.add({.label = "back to the input", .written = false});
  restores.insert(restores.begin(), b_.fire(back));
  return b_.sequence(restores);
}

StmtId Consistency::step(const Play& play) {
  const StmtId back = symbolic_ || risky_.empty() ? b_.fail() : add_return(play);
  const StmtId rest = b_.sequence(
      {play.demand_rest, b_.assign(cause_, b_.constant(0)), b_.assign(lost_, b_.boolean(false)), forget_});
  const StmtId if_done = b_.branch(b_.all({b_.load(judging_), b_.negation(play.busy)}), rest, b_.skip());
  const RoutineId event = b_.routine("an event of play-out");
  b_.model().routines[event].body = b_.sequence({play.event, if_done});

  b_.at(charts_.charts[0].position);
  const RoutineId super_step = b_.routine("a super-step");
  b_.model().routines[super_step].body =
      b_.branch(play.busy, b_.sequence({b_.call(event), b_.call(super_step)}), b_.skip());
  const StmtId look_ahead = b_.add({.kind = StmtKind::prefer,
                                    .id = 1,
                                    .children = {b_.call(super_step), b_.assign(lost_, b_.boolean(true))}});

  std::vector<StmtId> inputs;
  for (const auto& [message, input] : play.inputs) {
    const StmtId care = !risky_.contains(message) ? b_.skip() : symbolic_ ? look_ahead : save_;
    const StmtId begin =
        b_.sequence({b_.assign(cause_, b_.constant(static_cast<std::int64_t>(message) + 1)), care});
    inputs.push_back(b_.sequence({input, b_.branch(b_.all({b_.load(judging_), play.busy}), begin, if_done)}));
  }
  const StmtId onward = b_.branch(play.busy, b_.call(event), b_.choice(inputs));
  return b_.sequence({b_.assume(b_.negation(play.open)),
                      b_.is_fail(back) ? onward : b_.branch(b_.load(lost_), back, onward)});
}

}  // namespace trawl::lsc
