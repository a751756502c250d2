#include "coordinator/import/statechart/actor.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl::statechart {
namespace {

std::vector<Route> routes_of(const Emitter& out, const Chart& chart) {
  std::vector<Route> routes;
  for (const VertexId id : chart.vertices.ids()) {
    if (!chart.vertices[id].is_state()) continue;
    for (Route& route : routes_from(out.model().sources, chart, out.system.semantics, id))
      routes.push_back(std::move(route));
  }
  return routes;
}

}  // namespace

Actor::Actor(Emitter& out, Data& data, Timers& timers, Post& post, Places& places, std::size_t chart)
    : out_(out),
      data_(data),
      timers_(timers),
      post_(post),
      places_(places),
      index_(chart),
      chart_(out.system.charts[chart]),
      expressions_(out, data, chart, [this](const Expression& call) { return observation(call); }),
      actions_(out, data, timers, post, expressions_, chart),
      routes_(routes_of(out, chart_)),
      moves_(out, places, actions_, timers, chart, routes_),
      dispatch_(out, places, expressions_, moves_, chart) {}

std::optional<ExprId> Actor::observation(const Expression& call) {
  static const std::set<std::string_view> tests{"In",         "in",     "IS_IN",   "isIn",
                                                "oclInState", "active", "finished"};
  const std::string test = path_of(call.operands[0]);
  if (!tests.contains(test) || call.operands.size() != 2) return std::nullopt;
  const Expression& argument = call.operands[1];
  const bool is_quoted = argument.kind == Expression::Kind::string;
  const std::string name = is_quoted ? argument.text : path_of(argument);
  const std::vector<VertexId> states = places_.named(name);
  if (states.empty() && is_quoted && test == "In")
    out_.refuse(argument.position, fmt::format("there is no state '{}'", name));
  if (states.empty()) return std::nullopt;
  std::vector<ExprId> parts;
  parts.reserve(states.size());
  for (const VertexId state : states)
    parts.push_back(test == "finished" ? places_.done(state) : places_.active(state));
  return out_.any(parts);
}

void Actor::prepare() {
  for (const VertexId id : chart_.vertices.ids()) {
    const Vertex& vertex = chart_.vertices[id];
    actions_.block(vertex.entry);
    actions_.block(vertex.exit);
    if (!vertex.deferred.empty()) deferrers_.push_back(id);
  }
  common_parameters_ = expressions_.take_parameters();
  for (const EdgeId edge : chart_.edges.ids()) {
    dispatch_.guard(edge);
    moves_.effect(edge);
    edge_parameters_[edge] = expressions_.take_parameters();
    if (chart_.edges[edge].triggers.empty()) common_parameters_.merge(std::set(edge_parameters_[edge]));
  }
  for (const Route& route : routes_) {
    for (const Trigger* trigger : route.triggers)
      by_signal_[trigger->kind == Trigger::Kind::signal ? trigger->name : ""].insert(&route);
  }
  find_inputs();
  add_deferral();
  add_settling();
  for (const auto& entry : moves_.alarms()) {
    entry.second.timer->expiry = [this, entry] {
      std::vector<const Route*> routes;
      for (const Route* route : by_signal_.at("")) {
        if (route->source == entry.first && std::ranges::count(route->triggers, entry.second.trigger) > 0)
          routes.push_back(route);
      }
      return out_.sequence({timers_.stop(*entry.second.timer),
                            check_parameters(routes, std::set<std::string>{}),
                            dispatch_.event(routes, {}, {after_firing(), out_.skip(), out_.skip()})});
    };
  }
}

void Actor::add_deferral() {
  std::set<std::string> parameters = out_.facts.charts[index_].read;
  std::erase_if(parameters, [](const std::string& name) { return !name.starts_with(parameter_prefix); });
  std::set<Message> messages = inputs_;
  for (const auto& [message, names] : out_.facts.charts[index_].sent) messages.insert(message);
  std::map<Message, std::set<std::string>> deferrable;
  for (const VertexId state : deferrers_) {
    for (const Trigger& trigger : chart_.vertices[state].deferred) {
      for (const Message& message : messages) {
        if (matches(out_.system, trigger, message)) deferrable[message] = parameters;
      }
    }
  }
  deferred_.emplace(out_, data_, index_, "(deferred events)", Role::queue, deferrable);
  if (deferrable.empty()) return;
  offered_ = out_.counter(deferred_->name() + ".offered", out_.bounds().range(deferred_->length()).high,
                          Role::internal);
}

// SCXML and Rhapsody try the transitions without trigger after every other, within the step.
void Actor::add_settling() {
  std::vector<const Route*> eventless;
  for (const Route& route : routes_) {
    if (route.triggers.empty() && out_.system.semantics != Semantics::uml) eventless.push_back(&route);
  }
  if (eventless.empty() && out_.facts.charts[index_].raised.empty()) return;
  out_.at(eventless.empty() ? chart_.vertices[root].position : chart_.edges[eventless[0]->edges[0]].position);
  settle_ = out_.routine("the step of " + chart_.name);
  const StmtId again = out_.call(settle_);
  Queue& queue = post_.internal_queue(index_);
  const ExprId first = out_.constant(0);
  const StmtId erase = queue.erase(first);
  const StmtId next = queue.read(first, [&](const Message& message) {
    return out_.sequence({erase, handle(message, {again, again, again})});
  });
  const StmtId rest = out_.branch(out_.binary(Op::less, first, queue.length()), next, out_.skip());
  const StmtId body = out_.sequence({out_.round(), dispatch_.event(eventless, {}, {again, rest, rest})});
  out_.model().routines[settle_].body = body;
}

StmtId Actor::after_firing() {
  return out_.sequence({offered_ == none<VarId> ? out_.skip() : out_.set(offered_, 0),
                        settle_ == none<RoutineId> ? out_.skip() : out_.call(settle_)});
}

std::vector<const Route*> Actor::triggered(const Message& message) const {
  std::vector<std::string> keys{"", message.signal};
  for (std::size_t dot = 0; (dot = message.signal.find('.', dot + 1)) != std::string::npos;) {
    if (std::string prefix = message.signal.substr(0, dot); by_signal_.contains(prefix))
      keys.push_back(std::move(prefix));
  }
  if (const auto declared = out_.system.signals.find(message.signal); declared != out_.system.signals.end())
    keys.insert(keys.end(), declared->second.generals.begin(), declared->second.generals.end());
  std::set<const Route*> named;
  std::set<const Route*> others;
  std::set<VertexId> naming;
  for (const std::string& key : keys) {
    if (!by_signal_.contains(key)) continue;
    for (const Route* route : by_signal_.at(key)) {
      for (const Trigger* trigger : route->triggers) {
        if (!matches(out_.system, *trigger, message)) continue;
        (trigger->kind == Trigger::Kind::other ? others : named).insert(route);
        if (trigger->kind != Trigger::Kind::other) naming.insert(route->source);
      }
    }
  }
  for (const Route* route : others) {
    if (!naming.contains(route->source)) named.insert(route);
  }
  return {named.begin(), named.end()};
}

StmtId Actor::stores(const std::vector<const Route*>& routes, const Message& message) {
  std::vector<StmtId> steps;
  if (const VarId name = data_.variable({index_, event_name_datum}); name != none<VarId>)
    steps.push_back(out_.assign(name, data_.text(message.signal).expr));
  for (const Route* route : routes) {
    for (const Trigger* trigger : route->triggers) {
      if (trigger->stores.empty() || !matches(out_.system, *trigger, message)) continue;
      const Position position = trigger->stores[0].position;
      Expression values{.kind = Expression::Kind::list, .position = position};
      for (const Datum& parameter : post_.parameters(index_, message))
        values.operands.push_back(name_expression(parameter_datum(parameter.name), position));
      const Expression targets{
          .kind = Expression::Kind::list, .position = position, .operands = trigger->stores};
      steps.push_back(out_.when(places_.active(route->source), actions_.action(assignment(targets, values))));
    }
  }
  return out_.sequence(steps);
}

StmtId Actor::handle(const Message& message, Dispatch::Endings endings) {
  std::set<VertexId> deferring;
  for (const VertexId state : deferrers_) {
    for (const Trigger& trigger : chart_.vertices[state].deferred) {
      if (matches(out_.system, trigger, message)) deferring.insert(state);
    }
  }
  const std::vector<const Route*> routes = triggered(message);
  const StmtId stored = stores(routes, message);
  return out_.sequence(
      {stored, check_parameters(routes, message), dispatch_.event(routes, deferring, endings)});
}

StmtId Actor::defer(const Message& message) {
  if (offered_ == none<VarId>) return out_.skip();
  Payload payload;
  for (const std::string& name : out_.facts.charts[index_].read) {
    if (const VarId in_hand = data_.variable({index_, name}); in_hand != none<VarId>)
      payload[name] = out_.load(in_hand);
  }
  return out_.sequence({deferred_->push(message, payload), out_.assign(offered_, deferred_->length())});
}

StmtId Actor::take(const Message& message) {
  return handle(message, {after_firing(), defer(message), out_.skip()});
}

StmtId Actor::initial_values() {
  std::vector<StmtId> steps;
  for (const Datum& datum : chart_.data) {
    const Slot slot{index_, datum.name};
    if (datum.arbitrary && data_.variable(slot) != none<VarId> && data_.is_read(slot))
      steps.push_back(data_.refresh(data_.variable(slot), datum.type));
  }
  steps.push_back(actions_.block(chart_.prologue));
  return out_.sequence(steps);
}

StmtId Actor::start() { return out_.sequence({dispatch_.completed(moves_.start()), after_firing()}); }

ExprId Actor::busy() {
  std::vector<ExprId> reasons;
  for (const auto& [state, pending] : moves_.completions()) reasons.push_back(out_.load(pending));
  if (offered_ != none<VarId>)
    reasons.push_back(out_.binary(Op::less, out_.load(offered_), deferred_->length()));
  return out_.any(reasons);
}

// Completion events come first, then deferred events, then the queue.
StmtId Actor::own_step() {
  Queue& queue = post_.event_queue(index_);
  const StmtId erase = queue.erase(out_.constant(0));
  StmtId step = queue.read(out_.constant(0), [&](const Message& message) {
    return out_.sequence({erase, post_.receipt(index_, message), take(message)});
  });
  step = out_.sequence({out_.assume(out_.binary(Op::less, out_.constant(0), queue.length())), step});
  if (offered_ != none<VarId>) {
    const ExprId place = out_.load(offered_);
    const StmtId drop = deferred_->erase(place);
    const Dispatch::Endings endings{out_.sequence({drop, after_firing()}), out_.increase(offered_, 1), drop};
    step = out_.branch(
        out_.binary(Op::less, place, deferred_->length()),
        deferred_->read(place, [&](const Message& message) { return handle(message, endings); }), step);
  }
  std::map<VertexId, std::vector<const Route*>> completing;
  for (const Route& route : routes_) {
    if (route.triggers.empty()) completing[route.source].push_back(&route);
  }
  std::vector<StmtId> completions;
  std::vector<ExprId> pending;
  for (const auto& [state, flag] : moves_.completions()) {
    pending.push_back(out_.load(flag));
    completions.push_back(
        out_.sequence({out_.assume(pending.back()), out_.set(flag, 0),
                       check_parameters(completing[state], std::set<std::string>{}),
                       dispatch_.event(completing[state], {}, {after_firing(), out_.skip(), out_.skip()})}));
  }
  return out_.branch(out_.any(pending), out_.choice(completions), step);
}

StmtId Actor::watch_changes() {
  std::vector<StmtId> steps;
  for (const VertexId id : chart_.vertices.ids()) {
    if (const std::optional<Expression>& invariant = chart_.vertices[id].invariant)
      steps.push_back(out_.when(places_.active(id), actions_.assertion(*invariant)));
  }
  std::set<std::string> seen;
  for (const Route& route : routes_) {
    for (const Trigger* trigger : route.triggers) {
      if (trigger->kind != Trigger::Kind::change || !seen.insert(trigger->text()).second) continue;
      const std::optional<ExprId> holds = expressions_.truth(trigger->expression);
      if (!holds) continue;
      const auto [last, added] = last_truths_.try_emplace(trigger->text());
      if (added) last->second = out_.flag(out_.qualified(index_, trigger->text()), Role::internal);
      const StmtId send =
          actions_.action({.kind = Action::Kind::send, .name = trigger->text(), .target = to_self});
      steps.push_back(out_.branch(
          *holds,
          out_.when(out_.negation(out_.load(last->second)), out_.sequence({send, out_.set(last->second, 1)})),
          out_.set(last->second, 0)));
    }
  }
  return out_.sequence(steps);
}

bool Actor::conclude() {
  dispatch_.conclude();
  return dispatch_.checks_overlap();
}

}  // namespace trawl::statechart
