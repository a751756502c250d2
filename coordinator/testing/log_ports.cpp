#include "coordinator/testing/log_ports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "coordinator/export/words.hpp"
#include "coordinator/testing/log_lines.hpp"

namespace trawl::testing {
namespace {

/// DIVERSITY writes `System.Machine->port`.
std::string with_dots(std::string name) {
  for (const char* mark : {"->", "::"}) {
    for (std::size_t at = name.find(mark); at != std::string::npos; at = name.find(mark, at))
      name.erase(at, 1)[at] = '.';
  }
  return name;
}

}  // namespace

PortNames::PortNames(const Model& model, const Interface& interface) : interface_(&interface) {
  for (const Port& port : interface.ports) {
    for (const EventId event : port.events) add(model, port, event, false);
  }
  for (const EventId id : model.events.ids()) {
    const Event& event = model.events[id];
    if (interface.port_of[id] != none<PortId>) continue;
    if (event.kind != EventKind::input && event.kind != EventKind::output) continue;
    const Direction direction = event.kind == EventKind::input ? Direction::input : Direction::output;
    add(model, idle_ports_.emplace_back(Port{event.name, event.name, direction, {}, {id}}), id, true);
  }
}

// A name that some port in use has never stands for an idle one.
void PortNames::add(const Model& model, const Port& port, EventId event, bool idle) {
  std::set<std::string> names{port.name, port.bare_name};
  if (const MachineId machine = model.events[event].machine; machine != none<MachineId>)
    names.insert(model.machines[machine].name + "." + port.bare_name);
  for (const std::string& own : names) {
    const auto in_use = [&](const auto& meanings) {
      const auto found = meanings.find(own);
      return found != meanings.end() && !found->second[0].idle;
    };
    if (idle && std::ranges::any_of(meanings_, in_use)) continue;
    for (const std::string& name : {own, model.name + "." + own}) {
      Meaning& meaning = meanings_.at(static_cast<std::size_t>(port.direction))[name];
      auto form =
          std::ranges::find_if(meaning, [&](const Form& other) { return other.port->fields == port.fields; });
      if (form == meaning.end()) form = meaning.insert(form, {&port, idle, {}});
      form->events.push_back(event);
    }
  }
}

const PortNames::Meaning* PortNames::look_up(const std::string& name, Direction direction) const {
  const auto& meanings = meanings_.at(static_cast<std::size_t>(direction));
  auto found = meanings.find(name);
  if (found != meanings.end()) return &found->second;
  const std::string dotted = with_dots(name);
  found = meanings.find(dotted);
  if (found == meanings.end() && std::ranges::count(dotted, '.') > 1)
    found = meanings.find(dotted.substr(dotted.find('.') + 1));
  return found == meanings.end() ? nullptr : &found->second;
}

void PortNames::refuse(const std::string& name) const {
  std::set<std::string> known;
  for (const Port& port : interface_->ports) known.insert(port.name);
  if (known.empty()) {
    throw BadLog{fmt::format(
        "unknown port '{}'; the model has no inputs or outputs: see --component, and for Promela --port",
        one_line(name))};
  }
  throw BadLog{fmt::format("unknown port '{}'; the model uses {}", one_line(name),
                           one_line(joined({known.begin(), known.end()}, ", "), 400))};
}

const PortNames::Meaning& PortNames::find(const std::string& name, std::optional<Direction> direction) const {
  const Meaning* found = look_up(name, direction.value_or(Direction::input));
  if (found == nullptr || !direction) {
    const Meaning* other =
        look_up(name, direction == Direction::output ? Direction::input : Direction::output);
    if (found == nullptr && other == nullptr) refuse(name);
    if (direction)
      throw BadLog{fmt::format("'{}' is an {}, not an {}", name, name_of(other->front().port->direction),
                               name_of(*direction))};
    if (found != nullptr && other != nullptr)
      throw BadLog{fmt::format("'{}' is both an input and an output; give the direction", name)};
    if (found == nullptr) found = other;
  }
  return *found;
}

std::vector<EventId> PortNames::events_of(const std::string& name) const {
  std::vector<EventId> events;
  for (const Direction direction : {Direction::input, Direction::output}) {
    const Meaning* found = look_up(name, direction);
    if (found == nullptr) continue;
    for (const Form& form : *found) std::ranges::copy(form.events, std::back_inserter(events));
  }
  if (events.empty()) refuse(name);
  return events;
}

void PortNames::hide(const std::vector<EventId>& events) {
  const std::set<EventId> hidden(events.begin(), events.end());
  for (auto& meanings : meanings_) {
    for (auto& entry : meanings) {
      for (Form& form : entry.second)
        std::erase_if(form.events, [&](EventId id) { return hidden.contains(id); });
    }
  }
}

}  // namespace trawl::testing
