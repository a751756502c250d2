// What the environment can send to a chart: every event that it has a trigger for and that no chart sends.

#include <fmt/format.h>

#include <algorithm>

#include "coordinator/import/statechart/actor.hpp"

namespace trawl::statechart {
namespace {

/// Stands for every event that no trigger names.
constexpr const char* other_event = "(other)";

bool is_within(const std::string& name, const std::string& prefix) {
  return (name + '.').starts_with(prefix + '.');
}

bool is_the_processors(const std::string& name) {
  return is_within(name, "done.state") || is_within(name, "error.execution");
}

}  // namespace

std::set<Message> Actor::named_messages(const Trigger& trigger) {
  std::set<Message> messages;
  const auto add = [&](const std::string& signal) {
    if (matches(out_.system, trigger, {signal, trigger.port})) messages.insert({signal, trigger.port});
  };
  if (trigger.kind == Trigger::Kind::change) {
    if (expressions_.truth(trigger.expression)) return {};
    out_.warn(trigger.expression.position,
              fmt::format("the condition [{:.80}] is opaque, so the environment decides when it becomes true",
                          spelled(trigger.expression)));
    add(trigger.text());
  } else if (trigger.kind == Trigger::Kind::signal) {
    add(trigger.name);
    for (const auto& [name, signal] : out_.system.signals) {
      if (!signal.generals.empty()) add(name);
    }
    // Only a comparison of `_event.name` tells an event from those that go on with a dot.
    if (expressions_.event_names().contains(trigger.name)) add(trigger.name + '.' + other_event);
  } else {
    add(trigger.port.empty() ? other_event : "");
  }
  for (const std::string& name : expressions_.event_names()) add(name);
  return messages;
}

bool Actor::comes_from_a_chart(const Message& message) const {
  if (!message.port.empty()) return !post_.is_open(index_, message.port);
  const auto& sent = out_.facts.charts[index_].sent;
  if (!out_.system.is_scxml)
    return std::ranges::count(sent, message.signal, [](const auto& entry) { return entry.first.signal; }) > 0;
  const std::string& name = message.signal;
  // Many charts call an ordinary event "done" or "error".
  const auto is_special = [&](const auto& entry) { return is_within(entry.first.signal, name); };
  return sent.contains(message) || is_the_processors(name) ||
         ((name == "done" || name == "error") && std::ranges::any_of(sent, is_special));
}

void Actor::find_inputs() {
  std::set<Message> named;
  const auto add = [&](const std::vector<Trigger>& triggers) {
    for (const Trigger& trigger : triggers) named.merge(named_messages(trigger));
  };
  for (const Edge& edge : chart_.edges) add(edge.triggers);
  for (const VertexId state : deferrers_) add(chart_.vertices[state].deferred);
  for (const Message& message : named) {
    const auto asks = [&](const std::string& name) {
      return is_within(out_.qualified(index_, message.text()), name) || name == message.text();
    };
    if (!comes_from_a_chart(message) || std::ranges::any_of(out_.options.inputs, asks)) {
      inputs_.insert(message);
    } else if (message.port.empty() && !is_the_processors(message.signal)) {
      out_.presume("only charts send {}; --external lets the environment send one too",
                   out_.qualified(index_, message.signal));
    }
  }
  if (out_.system.is_scxml) add_script();
}

// A script may give any event, whatever its name.
void Actor::add_script() {
  const std::string prefix = out_.qualified(index_, "");
  for (const std::string& name : out_.options.script) {
    const bool is_addressed = name.starts_with(prefix);
    const Message message{is_addressed ? name.substr(prefix.size()) : name};
    if (name.empty() || !(is_addressed || post_.handles(index_, message))) continue;
    inputs_.insert(message);
    if (!post_.handles(index_, message))
      out_.warn(chart_.vertices[root].position,
                fmt::format("no transition takes the event '{}'", message.signal));
  }
}

/// A parameter that the event does not have would read as zero.
StmtId Actor::check_parameters(const std::vector<const Route*>& routes, const std::set<std::string>& given) {
  std::vector<StmtId> steps;
  for (const Route* route : routes) {
    for (const EdgeId edge : route->edges) {
      if (std::ranges::includes(given, edge_parameters_.at(edge))) continue;
      const Position position = chart_.edges[edge].position;
      out_.warn(position,
                "this transition reads a parameter that its event lacks; what follows is not decided");
      steps.push_back(out_.when(places_.active(route->source), out_.taint(position)));
    }
  }
  return out_.sequence(steps);
}

StmtId Actor::check_parameters(const std::vector<const Route*>& routes, const Message& message) {
  const auto& sent = out_.facts.charts[index_].sent;
  if (out_.system.is_scxml)
    return sent.contains(message) ? check_parameters(routes, sent.at(message)) : out_.skip();
  std::set<std::string> given;
  for (const Datum& parameter : post_.parameters(index_, message))
    given.insert(parameter_datum(parameter.name));
  return check_parameters(routes, given);
}

StmtId Actor::input(const Message& message, std::int64_t most_deferred) {
  std::vector<Datum> parameters = post_.parameters(index_, message);
  if (out_.system.is_scxml) {
    std::set<std::string> names = common_parameters_;
    for (const Route* route : triggered(message)) names.merge(std::set(edge_parameters_.at(route->edges[0])));
    for (const std::string& name : names)
      parameters.push_back(
          {name.substr(std::min(name.size(), parameter_prefix.size() + 1)), {}, data_.type({index_, name})});
  }
  std::vector<StmtId> steps;
  std::vector<ExprId> values;
  std::vector<EnumId> enumerations;
  for (const Datum& parameter : parameters) {
    const Sort sort = sort_of(parameter.type.kind);
    if (parameter.type.kind == Type::Kind::integer && !parameter.type.declared)
      out_.presume("the environment gives only integers for {}", parameter_datum(parameter.name));
    const VarId in_hand = data_.variable({index_, parameter_datum(parameter.name)});
    const bool fits = in_hand != none<VarId> && out_.model().variables[in_hand].sort == sort;
    const VarId given = fits ? in_hand : out_.temporary(sort);
    steps.push_back(data_.refresh(given, parameter.type));
    if (!fits && in_hand != none<VarId>) steps.push_back(out_.assign(in_hand, out_.load(given)));
    values.push_back(out_.load(given));
    enumerations.push_back(data_.enumeration(parameter.type));
  }
  steps.push_back(post_.exchange(EventKind::input, index_, message.text(), values, enumerations));
  if (!out_.options.script.empty()) return out_.sequence({out_.sequence(steps), take(message)});
  // An event that changes nothing is no step, so a chart that ignores every event is deadlocked.
  const StmtId room = out_.assume(out_.binary(Op::less, deferred_->length(), out_.constant(most_deferred)));
  steps.push_back(handle(message, {after_firing(), out_.sequence({room, defer(message)}), out_.fail()}));
  return out_.sequence(steps);
}

StmtId Actor::input_step(std::int64_t most_deferred) {
  if (offered_ != none<VarId>) {
    out_.presume(
        "the environment sends nothing that a chart would defer while it has deferred {}; --backlog raises "
        "that",
        std::to_string(most_deferred));
  }
  std::vector<StmtId> ways;
  ways.reserve(inputs_.size() + moves_.activities().size());
  for (const Message& message : inputs_) ways.push_back(input(message, most_deferred));
  // An activity takes any time, so its end is up to the environment too.
  for (const auto& [state, doing] : moves_.activities()) {
    const Vertex& vertex = chart_.vertices[state];
    ways.push_back(out_.sequence({out_.assume(out_.load(doing)),
                                  post_.exchange(EventKind::input, index_, "finish." + vertex.name, {}, {}),
                                  actions_.block(*vertex.activity), out_.set(doing, 0),
                                  moves_.raise_completion(state), after_firing()}));
  }
  return out_.choice(ways);
}

}  // namespace trawl::statechart
