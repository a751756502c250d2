#include "coordinator/import/statechart/post.hpp"

#include <algorithm>

namespace trawl::statechart {
namespace {

std::map<Message, std::set<std::string>> carried(const Facts::OfChart& facts,
                                                 const std::set<Message>& messages) {
  std::map<Message, std::set<std::string>> result;
  for (const Message& message : messages) result[message] = facts.sent.at(message);
  return result;
}

/// The machine of a chart's outermost states. They are made first, in the order of the charts.
MachineId machine_of(std::size_t chart) { return MachineId{static_cast<std::uint32_t>(chart)}; }

}  // namespace

bool matches(const System& system, const Trigger& trigger, const Message& message) {
  if (!trigger.port.empty() && trigger.port != message.port) return false;
  const std::string& signal = message.signal;
  switch (trigger.kind) {
    case Trigger::Kind::any: return true;
    case Trigger::Kind::other: return !signal.starts_with("when[");
    case Trigger::Kind::change: return signal == trigger.text();
    case Trigger::Kind::signal: break;
    default: return false;
  }
  if (signal.starts_with(trigger.name)) {
    if (signal.size() == trigger.name.size() || (system.is_scxml && signal[trigger.name.size()] == '.'))
      return true;
  }
  const auto declared = system.signals.find(signal);
  return declared != system.signals.end() && std::ranges::count(declared->second.generals, trigger.name) > 0;
}

Post::Post(Emitter& out, Data& data, Timers& timers) : out_(out), data_(data), timers_(timers) {
  Enumeration names;
  for (std::size_t index = 0; index < out.system.charts.size(); ++index) {
    const Chart& chart = out.system.charts[index];
    const Facts::OfChart& facts = out.facts.charts[index];
    names.names.emplace(index, chart.name);
    internal_.emplace_back(out, data, index, "(internal queue)", Role::scratch, carried(facts, facts.raised));
    events_.emplace_back(out, data, index, "(queue)", Role::queue, carried(facts, facts.queued));
    std::map<std::string, const Trigger*>& triggers = triggers_.emplace_back();
    for (const Edge& edge : chart.edges) {
      for (const Trigger& trigger : edge.triggers) triggers.emplace(trigger.text(), &trigger);
    }
    for (const Vertex& vertex : chart.vertices) {
      for (const Trigger& trigger : vertex.deferred) triggers.emplace(trigger.text(), &trigger);
    }
  }
  chart_names_ = out.model().enumerations.add(std::move(names));
}

bool Post::handles(std::size_t chart, const Message& message) const {
  return triggers_[chart].contains(message.text()) ||
         std::ranges::any_of(triggers_[chart],
                             [&](const auto& entry) { return matches(out_.system, *entry.second, message); });
}

bool Post::is_open(std::size_t chart, const std::string& port) const {
  const auto& links = out_.system.charts[chart].links;
  const auto peers = links.find(port);
  return peers == links.end() ||
         std::ranges::any_of(peers->second, [](const Peer& peer) { return !peer.chart; });
}

const std::vector<Datum>& Post::parameters(std::size_t chart, const Message& message) const {
  static const std::vector<Datum> nothing;
  const auto& ports = out_.system.charts[chart].ports;
  if (message.signal.empty()) return ports.contains(message.port) ? ports.at(message.port) : nothing;
  const auto declared = out_.system.signals.find(message.signal);
  return declared == out_.system.signals.end() ? nothing : declared->second.parameters;
}

std::vector<Post::Destination> Post::through(std::size_t chart, const std::string& link,
                                             const std::string& signal) const {
  std::vector<Destination> found;
  if (is_open(chart, link)) found.push_back({std::nullopt, {signal, link}});
  const auto& links = out_.system.charts[chart].links;
  if (!links.contains(link)) return found;
  for (const Peer& peer : links.at(link)) {
    if (peer.chart) found.push_back({peer.chart, {signal, peer.port}});
  }
  return found;
}

std::optional<std::vector<Post::Destination>> Post::destinations(std::size_t chart,
                                                                 const Action& action) const {
  using Destinations = std::vector<Destination>;
  const Chart& own = out_.system.charts[chart];
  const std::string& target = action.target;
  const Message message{action.name};
  if (own.ports.contains(action.name) && !out_.system.signals.contains(action.name)) {
    if (target == to_environment) return Destinations{{std::nullopt, {"", action.name}}};
    const Destinations all = through(chart, action.name, "");
    return target.empty() || all.size() == 1 ? std::optional(all) : std::nullopt;
  }
  if (target == to_internal_queue)
    return handles(chart, message) ? Destinations{{chart, message}} : Destinations{};
  if (own.links.contains(target) || own.ports.contains(target)) return through(chart, target, action.name);
  const bool to_itself = target == to_self || target == "this" || target == "me";
  if ((to_itself || target.empty()) && handles(chart, message)) return Destinations{{chart, message}};
  if (to_itself || target == to_environment) return Destinations{{std::nullopt, message}};
  Destinations found;
  for (std::size_t other = 0; other < out_.system.charts.size(); ++other) {
    if (out_.system.charts[other].name == target) return Destinations{{other, message}};
    if (other != chart && !out_.system.is_scxml && handles(other, message)) found.push_back({other, message});
  }
  if (found.empty()) found.push_back({std::nullopt, message});
  return target.empty() || found.size() == 1 ? std::optional(found) : std::nullopt;
}

std::optional<StmtId> Post::send(std::size_t chart, const Action& action,
                                 const std::vector<std::optional<Value>>& values,
                                 std::optional<ExprId> delay) {
  const std::optional<std::vector<Destination>> all = destinations(chart, action);
  if (!all) return std::nullopt;
  const bool internal = action.target == to_internal_queue && out_.system.semantics == Semantics::scxml;
  Parcel parcel{chart, action.position, internal, action.labels};
  parcel.labels.resize(values.size());
  std::vector<StmtId> steps;
  std::vector<ExprId> known;
  for (const std::optional<Value>& value : values) {
    parcel.kinds.push_back(value ? value->kind : Type::Kind::unknown);
    if (value && !out_.bounds().may_fault(value->expr)) {
      known.push_back(value->expr);
      continue;
    }
    const VarId held = out_.temporary(value ? out_.sort(value->expr) : Sort::integer);
    steps.push_back(value ? out_.sequence({out_.give_up_if_unsure(), out_.assign(held, value->expr)})
                          : out_.fresh(held));
    known.push_back(out_.load(held));
  }
  const bool later = action.delay && !(delay && out_.constant_value(*delay) == 0);
  const auto deliver_all = [this, parcel, all = *all, later](const std::vector<ExprId>& given) {
    std::vector<StmtId> parts;
    parts.reserve(all.size());
    for (const Destination& to : all)
      parts.push_back(deliver(parcel, to, given, later && all.size() == 1 && to.chart == parcel.sender));
    return out_.sequence(parts);
  };
  steps.push_back(later ? timers_.send_later(chart, action.name, action.id, delay, known, deliver_all)
                        : deliver_all(known));
  return out_.sequence(steps);
}

StmtId Post::pack(const Parcel& parcel, const Destination& to, const std::vector<ExprId>& values,
                  Payload& payload) {
  const std::vector<Datum>& declared = parameters(*to.chart, to.message);
  Facts::OfChart& facts = out_.facts.charts[*to.chart];
  std::set<std::string>& names = facts.sent[to.message];
  bool unknown = false;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool by_place = parcel.labels[i].empty() && i < declared.size();
    const Slot slot{*to.chart, parameter_datum(by_place ? declared[i].name : parcel.labels[i])};
    data_.widen(slot, {.kind = parcel.kinds[i]});
    // An object, whose fields the receiver reads, is not tracked.
    const auto field = facts.read.lower_bound(slot.name + '.');
    unknown |= field != facts.read.end() && field->starts_with(slot.name + '.');
    if (!data_.is_read(slot)) continue;
    unknown |= parcel.kinds[i] == Type::Kind::unknown;
    names.insert(slot.name);
    payload[slot.name] = values[i];
  }
  return unknown ? out_.taint(parcel.position) : out_.skip();
}

StmtId Post::deliver(const Parcel& parcel, const Destination& to, const std::vector<ExprId>& values,
                     bool at_once) {
  const std::vector<Datum>& declared = parameters(to.chart.value_or(parcel.sender), to.message);
  std::vector<ExprId> shown = values;
  std::vector<EnumId> enumerations;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool typed =
        i < declared.size() && parcel.labels[i].empty() && declared[i].type.kind != Type::Kind::unknown;
    const Type type = typed ? declared[i].type : Type{parcel.kinds[i]};
    if (typed) shown[i] = out_.convert(values[i], sort_of(type.kind));
    enumerations.push_back(data_.enumeration(type));
  }
  if (!to.chart) return exchange(EventKind::output, parcel.sender, to.message.text(), shown, enumerations);
  Payload payload;
  std::vector<StmtId> steps{pack(parcel, to, shown, payload)};
  Facts::OfChart& facts = out_.facts.charts[*to.chart];
  if (at_once) {
    for (const auto& [name, value] : payload) {
      if (const VarId in_hand = data_.variable({*to.chart, name}); in_hand != none<VarId>)
        steps.push_back(out_.assign(in_hand, value));
    }
    steps.push_back(take(*to.chart, to.message));
  } else if (parcel.internal) {
    facts.raised.insert(to.message);
    steps.push_back(internal_[*to.chart].push(to.message, payload));
  } else {
    facts.queued.insert(to.message);
    steps.push_back(transfer(EventKind::send, parcel.sender, *to.chart, to.message, shown, enumerations));
    steps.push_back(events_[*to.chart].push(to.message, payload));
  }
  return out_.sequence(steps);
}

StmtId Post::receipt(std::size_t chart, const Message& message) {
  return transfer(EventKind::receive, chart, chart, message, {}, {});
}

StmtId Post::transfer(EventKind kind, std::size_t actor, std::size_t receiver, const Message& message,
                      std::vector<ExprId> values, std::vector<EnumId> enumerations) {
  values.insert(values.begin(), out_.constant(static_cast<std::int64_t>(receiver)));
  enumerations.insert(enumerations.begin(), chart_names_);
  return observed({kind, message.text(), machine_of(actor), std::move(enumerations)}, std::move(values));
}

StmtId Post::exchange(EventKind kind, std::size_t chart, const std::string& name, std::vector<ExprId> values,
                      std::vector<EnumId> enumerations) {
  return observed({kind, out_.qualified(chart, name), machine_of(chart), std::move(enumerations)},
                  std::move(values));
}

StmtId Post::observed(Event event, std::vector<ExprId> values) {
  const bool inward = event.kind == EventKind::input || event.kind == EventKind::receive;
  const bool is_qualified = event.kind == EventKind::input || event.kind == EventKind::output;
  const std::string name = is_qualified ? event.name : out_.qualified(index_of(event.machine), event.name);
  const auto [entry, added] =
      known_events_.try_emplace({event.kind, event.name, event.machine, event.enumerations});
  if (added) entry->second = out_.model().events.add(std::move(event));
  return out_.sequence({out_.observe(entry->second, std::move(values)),
                        out_.note((inward ? "input(" : "output(") + name + ')')});
}

}  // namespace trawl::statechart
