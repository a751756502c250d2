#include "worker/change/spell_step.hpp"

#include <algorithm>
#include <map>

#include "worker/trace/spelling.hpp"

namespace trawl {
namespace {

std::string spell_event(const Model& model, const LogEntry& entry, const std::function<Value(Value)>& fixed) {
  const Event& event = model.events[EventId{entry.id}];
  std::vector<Value> values = entry.values;
  std::ranges::transform(values, values.begin(), fixed);
  if (event.kind == EventKind::print) return printed(model, event, values);
  std::string text = event.name;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Sort sort = entry.values[i].is_small() ? Sort::integer : entry.values[i].sort();
    text.append(i == 0 ? "(" : ", ").append(spelled(model, values[i], sort, enumeration_of(event, i)));
  }
  return values.empty() ? text : text + ')';
}

std::string spell_write(const Model& model, VarId id, std::uint32_t cell, Value value) {
  const Variable& variable = model.variables[id];
  if (variable.role == Role::data || variable.role == Role::clock)
    return cell_name(variable, cell) + " = " + spelled(model, value, variable.sort, variable.enumeration);
  const auto machine = std::ranges::find(model.machines, id, &Machine::control);
  if (machine == model.machines.end() || !machine->locations[value.as_small()].drawn) return "";
  return machine->name + " is in " + machine->locations[value.as_small()].name;
}

}  // namespace

Distinction::Step spell_step(const Model& model, const std::vector<LogEntry>& log,
                             const std::function<Value(Value)>& fixed) {
  Distinction::Step step;
  std::map<std::pair<VarId, std::uint32_t>, Value> written;
  for (const LogEntry& entry : log) {
    if (entry.kind == LogEntry::Kind::fired) {
      if (model.transitions[TransitionId{entry.id}].written) step.fired.push_back(TransitionId{entry.id});
    } else if (entry.kind == LogEntry::Kind::event) {
      const EventKind kind = model.events[EventId{entry.id}].kind;
      if (is_outward(kind))
        (kind == EventKind::input ? step.inputs : step.outputs).push_back(spell_event(model, entry, fixed));
    } else if (entry.kind == LogEntry::Kind::finding) {
      if (fixed(entry.values[0]).is_true())
        step.effects.push_back("fails: " + model.sites[SiteId{entry.id}].message);
    } else {
      written[{VarId{entry.id}, entry.index}] = entry.values[0];
    }
  }
  for (const auto& [cell, value] : written) {
    std::string text = spell_write(model, cell.first, cell.second, fixed(value));
    if (!text.empty()) step.effects.push_back(std::move(text));
  }
  return step;
}

}  // namespace trawl
