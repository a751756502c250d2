#include "coordinator/import/lsc/play_out.hpp"

#include "coordinator/import/lsc/cut_marks.hpp"
#include "coordinator/import/lsc/external_mark.hpp"
#include "coordinator/import/lsc/parser.hpp"

namespace trawl::lsc {
namespace {

/// A monitor may take such values from what it sees, but a sender has to know them.
void require_arguments(const Sources& sources, const Charts& charts, const Chart& chart) {
  for (std::size_t id = 0; id < chart.elements.size(); ++id) {
    const Element& element = chart.elements[id];
    if (!chart.demands(id) || element.kind != Element::Kind::message ||
        charts.messages[element.arrow.message].input)
      continue;
    for (const Expression& argument : element.arrow.arguments) {
      if (argument.kind == Expression::Kind::anything)
        sources.fail(argument.position, "a main chart sends this message, so it needs a value here");
      require_bound(sources, element, argument);
    }
  }
}

Setup playing(Builder& builder, const Charts& charts, Setup setup) {
  for (const Chart& chart : charts.charts) require_arguments(builder.model().sources, charts, chart);
  setup.plays = true;
  for (const Party& party : charts.parties) {
    builder.at(party.position);
    setup.machines.push_back(builder.machine(party.name, party.name, 1));
    if (party.external) builder.model().machines[setup.machines.back()].locations[0].name = external_mark;
  }
  return setup;
}

EnumId name_zones(Builder& builder, const Zones& zones) {
  Enumeration names;
  for (const Instances& zone : zones.within(Instances::from(0))) {
    if (const auto set = builder.constant_value(zones.set(builder, zone)))
      names.names[*set] = '[' + zone.text() + ']';
  }
  return builder.model().enumerations.add(std::move(names));
}

}  // namespace

PlayOut::PlayOut(Builder& builder, const Charts& charts, Setup setup, const std::set<std::size_t>& halved)
    : b_(builder),
      charts_(charts),
      watch_(builder, charts, playing(builder, charts, std::move(setup))),
      zone_names_(name_zones(builder, watch_.zones())) {
  for (std::size_t message = 0; message < charts.messages.size(); ++message) {
    if (halved.contains(message) || Flights::can_be_abandoned(charts, message))
      flights_.try_emplace(message, watch_.stage(), message);
  }
}

StmtId PlayOut::announce(std::size_t message, Phase phase, bool input) {
  const auto [entry, is_new] = announced_.try_emplace({message, phase, input});
  if (!is_new) return entry->second;
  const Stage& stage = watch_.stage();
  const Message& what = charts_.messages[message];
  Event event{input                     ? EventKind::input
              : phase == Phase::receive ? EventKind::receive
                                        : EventKind::send,
              what.name,
              stage.setup.machines[input || phase == Phase::receive ? what.receiver : what.sender]};
  std::vector<ExprId> values;
  const auto show = [&](ExprId value, EnumId names) {
    values.push_back(value);
    event.enumerations.push_back(names);
  };
  if (!input) show(b_.constant(static_cast<std::int64_t>(message)), none<EnumId>);
  for (const VarId set : stage.registers[message].sets) show(b_.load(set), zone_names_);
  for (std::size_t place = 0; place < what.parameters.size(); ++place)
    show(b_.load(stage.registers[message].arguments[place]), stage.enumeration(what.parameters[place]));
  const EventId id = b_.model().events.add(event);
  meanings_[id] = {message, phase, input};
  entry->second = b_.observe(id, values);
  if (input || phase != Phase::both) return entry->second;

  // The receiver's side of a synchronous message, so that a sequence chart can draw its arrow.
  event.kind = EventKind::receive;
  event.machine = stage.setup.machines[what.receiver];
  const TransitionId arrival =
      b_.model().transitions.add({event.machine, 0, 0, "gets " + what.name, what.position, false});
  return entry->second =
             b_.sequence({entry->second, b_.fire(arrival), b_.observe(b_.model().events.add(event), values)});
}

StmtId PlayOut::fly(std::size_t message, Phase phase, bool hot, StmtId missing) {
  const auto flights = flights_.find(message);
  if (flights == flights_.end()) return b_.skip();
  return phase == Phase::send ? flights->second.send(hot) : flights->second.receive(missing);
}

StmtId PlayOut::lose(Position position, const std::string& message) {
  const TransitionId cause = b_.model().transitions.add(
      {.label = std::string(cause_mark) + message, .position = position, .written = false});
  return b_.sequence({b_.fire(cause), watch_.stage().setup.violate(position, message)});
}

StmtId PlayOut::input(std::size_t message, Phase phase, bool hot, Position position) {
  const Message& what = charts_.messages[message];
  const std::string text = charts_.text_of(what);
  const MachineId machine = watch_.stage().setup.machines[phase == Phase::send ? what.sender : what.receiver];
  std::vector<StmtId> steps{
      b_.fire(b_.model().transitions.add(
          {machine, 0, 0, std::string(input_mark) + half_word(phase) + text, position})),
      announce(message, phase, phase == Phase::both)};
  if (phase != Phase::both) {
    const StmtId missing =
        phase == Phase::send ? b_.skip() : lose(position, text + " is received, but was not sent");
    steps.insert(steps.end(), {fly(message, phase, hot, missing), watch_.perform(message, phase)});
  } else if (what.synchronous) {
    steps.push_back(watch_.perform(message, phase));
  } else {
    steps.insert(steps.end(),
                 {watch_.perform(message, Phase::send), watch_.perform(message, Phase::receive)});
  }
  return b_.sequence(steps);
}

StmtId PlayOut::step() {
  return watch_.play([&](const Element& element) {
    const std::size_t message = element.arrow.message;
    // A cold message that nobody will receive is not worth remembering.
    const bool flies = element.arrow.hot || element.phase == Phase::receive;
    return b_.sequence({announce(message, element.phase, false),
                        flies ? fly(message, element.phase, true, b_.skip()) : b_.skip(),
                        watch_.perform(message, element.phase)});
  });
}

ExprId PlayOut::owes() {
  std::vector<ExprId> owed;
  owed.reserve(flights_.size());
  for (auto& [message, flights] : flights_) owed.push_back(flights.some_hot());
  return b_.any(owed);
}

StmtId PlayOut::demand_rest() {
  std::vector<StmtId> demands{watch_.demand_rest()};
  for (auto& [message, flights] : flights_) {
    const Message& what = charts_.messages[message];
    const StmtId loss = lose(what.position, charts_.text_of(what) + " is sent, and never received");
    demands.push_back(b_.branch(flights.some_hot(), loss, b_.skip()));
  }
  return b_.sequence(demands);
}

}  // namespace trawl::lsc
