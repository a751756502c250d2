#include "worker/change/onlooker.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_set>

#include "worker/eval/value_bytes.hpp"

namespace trawl {
namespace {

/// Namesakes are left out, since nothing tells which is which.
template <class Id, class Row, class KeyOf>
auto by_key(const Table<Id, Row>& rows, KeyOf key_of) {
  std::map<decltype(key_of(rows[Id{}])), Id> found;
  for (const Id id : rows.ids()) {
    const auto [entry, added] = found.try_emplace(key_of(rows[id]), id);
    if (!added) entry->second = none<Id>;
  }
  std::erase_if(found, [](const auto& entry) { return entry.second == none<Id>; });
  return found;
}

}  // namespace

Onlooker::Onlooker(const Model& own, const Model& other) : model(own), evaluator(own, Merge::equal) {
  const auto declaration = [](const Variable& v) { return std::tuple(v.name, v.role, v.sort, v.dimensions); };
  const auto their_variables = by_key(other.variables, declaration);
  for (const auto& [key, id] : by_key(own.variables, declaration)) {
    const Variable& variable = own.variables[id];
    if ((variable.role != Role::data && variable.role != Role::clock) || !their_variables.contains(key))
      continue;
    for (std::uint32_t cell = 0; cell < variable.cells(); ++cell)
      shared_cells.push_back(evaluator.cells().first[id] + cell);
  }
  const auto name_of = [](const Machine& machine) { return machine.name; };
  const auto their_machines = by_key(other.machines, name_of);
  for (const auto& [name, id] : by_key(own.machines, name_of)) {
    if (!their_machines.contains(name)) continue;
    shared_machines.push_back(id);
    auto& names = state_names_.emplace_back();
    std::unordered_set<std::string_view> drawn;
    for (const Location& theirs : other.machines[their_machines.at(name)].locations) {
      if (theirs.drawn) drawn.insert(theirs.name);
    }
    for (const Location& location : own.machines[id].locations)
      names.push_back(location.drawn && drawn.contains(location.name) ? std::string_view(location.name) : "");
  }
}

Sight Onlooker::see(const Context& context) const {
  Sight sight{.values = {Value::boolean(false)}};
  for (std::size_t i = 0; i < shared_machines.size(); ++i) {
    const std::uint32_t cell = evaluator.cells().first[model.machines[shared_machines[i]].control];
    sight.states.push_back(state_names_[i][context.cells[cell].as_small()]);
  }
  for (const std::uint32_t cell : shared_cells) sight.values.push_back(context.cells[cell]);
  return sight;
}

Sight Onlooker::see(const Outcome& outcome) {
  Sight sight =
      outcome.faulted ? Sight{.values = {Value::boolean(true)}, .faulted = true} : see(outcome.context);
  for (const LogEntry& entry : outcome.log) {
    if (entry.kind == LogEntry::Kind::finding)
      sight.values[0] = evaluator.terms().either(sight.values[0], entry.values[0]);
    if (entry.kind != LogEntry::Kind::event) continue;
    const Event& event = model.events[EventId{entry.id}];
    if (!is_outward(event.kind)) continue;
    sight.events.push_back(std::to_string(static_cast<int>(event.kind)) + event.name + '/' +
                           std::to_string(entry.values.size()));
    sight.values.insert(sight.values.end(), entry.values.begin(), entry.values.end());
  }
  return sight;
}

bool Onlooker::outgrows(const Outcome& outcome) const {
  return std::ranges::any_of(outcome.log, [&](const LogEntry& entry) {
    return entry.kind == LogEntry::Kind::finding && model.sites[SiteId{entry.id}].kind == SiteKind::outgrown;
  });
}

std::vector<Value> Onlooker::carry(std::span<const Value> values, Onlooker& other) {
  std::vector<Value> carried(values.begin(), values.end());
  if (std::ranges::all_of(values, &Value::is_small)) return carried;
  WordBuffer words;
  ValueWriter writer;
  writer.begin(evaluator.terms(), words);
  writer.write(values);
  writer.align();
  ValueReader reader(other.evaluator.terms());
  reader.begin(words.begin());
  reader.read(carried);
  return carried;
}

}  // namespace trawl
