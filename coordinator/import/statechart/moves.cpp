#include "coordinator/import/statechart/moves.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl::statechart {

using Kind = Vertex::Kind;

Moves::Moves(Emitter& out, Places& places, Actions& actions, Timers& timers, std::size_t chart,
             const std::vector<Route>& routes)
    : out_(out),
      places_(places),
      actions_(actions),
      timers_(timers),
      index_(chart),
      chart_(out.system.charts[chart]),
      scxml_(out.system.semantics == Semantics::scxml) {
  for (const Route& route : routes) {
    if (route.triggers.empty() && out.system.semantics == Semantics::uml &&
        !completions_.contains(route.source))
      completions_[route.source] = out.flag("completed(" + places.path(route.source) + ")", Role::internal);
    add_alarms(route);
  }
  for (const VertexId id : chart_.vertices.ids()) {
    const Vertex& vertex = chart_.vertices[id];
    if (vertex.activity) activities_[id] = out.flag("doing(" + places.path(id) + ")", Role::internal);
    if (vertex.is_history()) add_memories(id, vertex.parent);
  }
}

void Moves::add_alarms(const Route& route) {
  for (const Trigger* trigger : route.triggers) {
    if (trigger->kind != Trigger::Kind::after && trigger->kind != Trigger::Kind::at) continue;
    const auto [first, last] = alarms_.equal_range(route.source);
    if (std::any_of(first, last, [&](const auto& entry) { return entry.second.trigger == trigger; }))
      continue;
    const std::optional<ExprId> delay = actions_.delay(trigger->expression);
    Timers::Timer& timer = timers_.add(index_, chart_.vertices[route.source].name, delay);
    alarms_.emplace(route.source, Alarm{trigger, &timer, timers_.start(timer, delay)});
  }
}

// SCXML records a history when its state is left. UML remembers the last child that was entered.
void Moves::add_memories(VertexId history, VertexId state) {
  const Vertex& vertex = chart_.vertices[state];
  const std::vector<VertexId> substates = chart_.substates(state);
  if (substates.empty()) return;
  const std::pair key(scxml_ ? history : none<VertexId>, state);
  if (!memories_.contains(key) && (vertex.kind == Kind::state || state == chart_.vertices[history].parent)) {
    const std::string owner = scxml_ ? chart_.vertices[history].name + ", " : "";
    memories_[key] = out_.counter("history(" + owner + places_.path(state) + ")",
                                  static_cast<std::int64_t>(vertex.children.size()) + 1, Role::internal);
  }
  if (chart_.vertices[history].kind != Kind::deep_history) return;
  for (const VertexId child : substates) add_memories(history, child);
}

VarId Moves::memory(VertexId history, VertexId state) const {
  const auto found = memories_.find({scxml_ ? history : none<VertexId>, state});
  return found == memories_.end() ? none<VarId> : found->second;
}

StmtId Moves::start() {
  std::vector<StmtId> steps;
  for (const auto& [state, alarm] : alarms_) {
    if (alarm.trigger->kind == Trigger::Kind::at) steps.push_back(alarm.start);
  }
  steps.push_back(actions_.block(chart_.vertices[root].entry));
  steps.push_back(enter_by_default(root));
  return out_.sequence(steps);
}

StmtId Moves::fire(EdgeId edge) {
  return out_.sequence({out_.fire(places_.transition(edge)),
                        out_.note("fired(" + out_.qualified(index_, chart_.edges[edge].name) + ")")});
}

StmtId Moves::leave(const Leg& leg) {
  if (leg.domain == none<VertexId> || !leg.leaves) return out_.skip();
  const bool known = chart_.vertices[leg.domain].kind == Kind::state && leg.from != leg.domain &&
                     chart_.contains(leg.domain, leg.from);
  return known ? exit(chart_.child_towards(leg.domain, leg.from)) : exit_within(leg.domain);
}

StmtId Moves::exit(VertexId state) {
  if (const auto known = exits_.find(state); known != exits_.end()) return known->second;
  if (!chart_.vertices[state].is_state()) return exits_[state] = places_.deactivate(state);
  std::vector<StmtId> steps{record_histories(state), exit_within(state),
                            actions_.block(chart_.vertices[state].exit)};
  for (auto [entry, end] = alarms_.equal_range(state); entry != end; ++entry) {
    if (entry->second.trigger->kind == Trigger::Kind::after)
      steps.push_back(timers_.stop(*entry->second.timer));
  }
  for (const auto* flags : {&completions_, &activities_}) {
    if (flags->contains(state)) steps.push_back(out_.set(flags->at(state), 0));
  }
  steps.push_back(places_.deactivate(state));
  return exits_[state] = out_.sequence(steps);
}

StmtId Moves::exit_within(VertexId state) {
  const std::vector<VertexId> substates = chart_.substates(state);
  if (chart_.vertices[state].kind == Kind::parallel) {
    std::vector<StmtId> steps;
    std::vector<Emitter::Part> parts;
    for (auto region = substates.rbegin(); region != substates.rend(); ++region) {
      steps.push_back(exit(*region));
      parts.push_back({places_.active(*region), steps.back()});
    }
    return scxml_ ? out_.sequence(steps) : out_.in_any_order(parts);
  }
  if (chart_.vertices[state].children.empty()) return out_.skip();
  std::map<std::int64_t, StmtId> cases;
  for (const VertexId child : substates) cases[places_.place(child).location] = exit(child);
  return out_.select(places_.control(state), cases, places_.deactivate(chart_.vertices[state].children[0]));
}

StmtId Moves::record_histories(VertexId state) {
  std::vector<StmtId> steps;
  for (const VertexId history : chart_.vertices[state].children) {
    for (auto entry = memories_.lower_bound({history, root});
         entry != memories_.end() && entry->first.first == history; ++entry) {
      const VertexId remembered = entry->first.second;
      if (chart_.vertices[remembered].kind == Kind::parallel) {
        steps.push_back(out_.set(entry->second, 1));
        continue;
      }
      // Only constants are stored, so that the numbers of locations stay mere names.
      std::map<std::int64_t, StmtId> cases;
      for (const VertexId child : chart_.substates(remembered))
        cases[places_.place(child).location] = out_.set(entry->second, places_.place(child).location);
      steps.push_back(out_.select(places_.control(remembered), cases, out_.set(entry->second, 0)));
    }
  }
  return out_.sequence(steps);
}

StmtId Moves::arrive(const Leg& leg) {
  if (leg.domain == none<VertexId>) return out_.skip();
  if (!leg.enters) return leg.domain == root ? terminate() : out_.skip();
  std::vector<VertexId> targets = leg.targets;
  std::erase(targets, leg.domain);
  const StmtId within = enter_within(leg.domain, targets, false);
  return leg.leaves ? within : out_.sequence({within, raise_completion(leg.domain)});
}

StmtId Moves::entry(VertexId state) {
  const Vertex& vertex = chart_.vertices[state];
  std::vector<StmtId> steps{places_.activate(state)};
  if (const VarId last = scxml_ ? none<VarId> : memory(state, vertex.parent); last != none<VarId>)
    steps.push_back(out_.set(last, vertex.kind == Kind::final ? 0 : places_.place(state).location));
  steps.push_back(actions_.block(vertex.entry));
  for (auto [entry, end] = alarms_.equal_range(state); entry != end; ++entry) {
    if (entry->second.trigger->kind == Trigger::Kind::after) steps.push_back(entry->second.start);
  }
  if (activities_.contains(state)) steps.push_back(out_.set(activities_.at(state), 1));
  if (vertex.kind != Kind::final) return out_.sequence(steps);
  if (vertex.parent == root && out_.system.is_scxml) steps.push_back(timers_.cancel_all(index_));
  steps.push_back(raise_completion(vertex.parent));
  const VertexId outer = chart_.vertices[vertex.parent].parent;
  if (outer != none<VertexId> && chart_.vertices[outer].kind == Kind::parallel)
    steps.push_back(raise_completion(outer));
  return out_.sequence(steps);
}

StmtId Moves::enter(VertexId state, StmtId within) {
  return out_.sequence({entry(state), within, raise_completion(state)});
}

ExprId Moves::complete(VertexId state) {
  const ExprId busy = activities_.contains(state) ? out_.load(activities_.at(state)) : out_.boolean(false);
  return out_.all({places_.done(state), out_.negation(busy)});
}

StmtId Moves::raise_completion(VertexId state) {
  if (!completions_.contains(state)) return out_.skip();
  const StmtId raise = out_.set(completions_.at(state), 1);
  const bool at_once = chart_.vertices[state].children.empty() && !activities_.contains(state);
  return at_once ? raise : out_.when(complete(state), raise);
}

StmtId Moves::enter_regions(VertexId state, const std::function<StmtId(VertexId)>& within) {
  std::vector<StmtId> steps;
  std::vector<Emitter::Part> parts;
  for (const VertexId region : chart_.substates(state)) {
    steps.push_back(enter(region, within(region)));
    parts.push_back({out_.all({places_.active(state), out_.negation(places_.active(region))}), steps.back()});
  }
  return scxml_ ? out_.sequence(steps) : out_.in_any_order(parts);
}

// The transition that fires names only the outermost state that it enters. Those within are announced, so
// that a trace shows them and coverage counts them even if the step leaves them again.
StmtId Moves::enter_within(VertexId state, const std::vector<VertexId>& targets, bool announce) {
  if (targets.empty()) return enter_by_default(state);
  const VertexId child = chart_.child_towards(state, targets[0]);
  if (!chart_.vertices[child].is_state()) return pass(child);
  const auto within = [&](VertexId inner) {
    std::vector<VertexId> own = targets;
    std::erase_if(own, [&](VertexId target) { return target == inner || !chart_.contains(inner, target); });
    return enter_within(inner, own, true);
  };
  if (chart_.vertices[state].kind == Kind::parallel) return enter_regions(state, within);
  const StmtId announced = announce && chart_.vertices[child].drawn ? announcement(child) : out_.skip();
  return out_.sequence({announced, enter(child, within(child))});
}

StmtId Moves::announcement(VertexId state) {
  if (const auto known = announcements_.find(state); known != announcements_.end()) return known->second;
  const auto [machine, location] = places_.place(state);
  const Vertex& vertex = chart_.vertices[state];
  return announcements_[state] = out_.fire(out_.model().transitions.add(
             {machine, 0, location, "enter " + vertex.name, vertex.position, false}));
}

StmtId Moves::enter_by_default(VertexId state) {
  if (const auto known = defaults_.find(state); known != defaults_.end()) return known->second;
  const Vertex& vertex = chart_.vertices[state];
  if (vertex.kind == Kind::parallel)
    return defaults_[state] = enter_regions(state, [&](VertexId region) { return enter_by_default(region); });
  const VertexId initial = chart_.child_of_kind(state, Kind::initial);
  if (initial != none<VertexId> && !chart_.vertices[initial].outgoing.empty())
    return defaults_[state] = pass(initial);
  if (state == root || !chart_.substates(state).empty()) {
    out_.warn(vertex.position,
              fmt::format("'{}' has no initial transition, so entering it makes none of its states active",
                          vertex.name));
  }
  return defaults_[state] = out_.skip();
}

StmtId Moves::pass(VertexId pseudostate) {
  const Vertex& vertex = chart_.vertices[pseudostate];
  if (vertex.kind == Kind::terminate) return terminate();
  if (vertex.kind == Kind::entry_point) return out_.skip();
  if (const auto known = restorations_.find(pseudostate); known != restorations_.end()) return known->second;
  const bool is_default = vertex.kind == Kind::initial || vertex.is_history();
  if (!is_default || !passing_.insert(pseudostate).second) return stop_at(pseudostate);
  const auto is_plain = [&](VertexId target) {
    const Vertex& reached = chart_.vertices[target];
    return target != vertex.parent && chart_.contains(vertex.parent, target) &&
           (reached.is_state() || reached.is_history() || reached.kind == Kind::choice);
  };
  StmtId way = none<StmtId>;
  if (vertex.outgoing.empty()) {
    way = enter_by_default(vertex.parent);
  } else if (const Edge& edge = chart_.edges[vertex.outgoing[0]];
             vertex.outgoing.size() == 1 && !edge.guard && std::ranges::all_of(edge.targets, is_plain)) {
    way = out_.sequence({fire(vertex.outgoing[0]), effect(vertex.outgoing[0]),
                         enter_within(vertex.parent, edge.targets, false)});
  } else {
    way = stop_at(pseudostate);
  }
  passing_.erase(pseudostate);
  if (const VarId last = vertex.is_history() ? memory(pseudostate, vertex.parent) : none<VarId>;
      last != none<VarId>)
    way = out_.branch(out_.is(last, 0), way, restore(pseudostate, vertex.parent));
  return restorations_[pseudostate] = way;
}

StmtId Moves::restore(VertexId history, VertexId state) {
  const auto within = [&](VertexId child) {
    return chart_.vertices[history].kind == Kind::deep_history ? restore(history, child)
                                                               : enter_by_default(child);
  };
  if (chart_.vertices[state].kind == Kind::parallel) return enter_regions(state, within);
  const VarId last = memory(history, state);
  if (last == none<VarId>) return enter_by_default(state);
  std::map<std::int64_t, StmtId> cases;
  for (const VertexId child : chart_.substates(state))
    cases[places_.place(child).location] = enter(child, within(child));
  const bool is_outermost = state == chart_.vertices[history].parent;
  return out_.select(out_.load(last), cases, is_outermost ? out_.skip() : enter_by_default(state));
}

StmtId Moves::stop_at(VertexId pseudostate) {
  const Vertex& vertex = chart_.vertices[pseudostate];
  if (places_.place(pseudostate).machine == none<MachineId> ||
      (out_.system.is_scxml && passing_.contains(pseudostate)))
    out_.refuse(vertex.position, fmt::format("'{}' leads to no state within its own", vertex.name));
  if (std::ranges::count(stops_, pseudostate) == 0) stops_.push_back(pseudostate);
  const StmtId stop = places_.activate(pseudostate);
  may_stop_[stop] = true;
  return stop;
}

bool Moves::may_stop(StmtId move) {
  if (stops_.empty()) return false;
  const auto [entry, added] = may_stop_.try_emplace(move, false);
  if (!added) return entry->second;
  const Stmt& stmt = out_.model().stmts[move];
  if (stmt.kind == StmtKind::call)
    return entry->second = may_stop(out_.model().routines[RoutineId{stmt.id}].body);
  return entry->second = std::ranges::any_of(stmt.children, [&](StmtId child) { return may_stop(child); });
}

StmtId Moves::terminate() {
  std::vector<StmtId> steps{places_.stop_all()};
  for (const auto& [state, alarm] : alarms_) steps.push_back(timers_.stop(*alarm.timer));
  for (const auto* flags : {&completions_, &activities_}) {
    for (const auto& [state, flag] : *flags) steps.push_back(out_.set(flag, 0));
  }
  return out_.sequence(steps);
}

}  // namespace trawl::statechart
