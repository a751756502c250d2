#include "coordinator/testing/interface.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "common/model/walk.hpp"
#include "common/source/text.hpp"
#include "coordinator/export/words.hpp"
#include "worker/trace/spelling.hpp"

namespace trawl::testing {
namespace {

/// Adds what one statement shows of its event's values.
void note_fields(const Model& model, const Stmt& observe, std::vector<Field>& fields) {
  for (std::size_t i = 0; i < observe.exprs.size(); ++i) {
    const Sort sort = model.exprs[observe.exprs[i]].sort;
    if (i == fields.size()) fields.push_back({.sort = sort});
    fields[i].sort = std::max(fields[i].sort, sort);
    const EnumId enumeration = enumeration_of(model.events[EventId{observe.id}], i);
    if (enumeration != none<EnumId>) fields[i].names = model.enumerations[enumeration].names;
  }
}

/// Only in xLIA do machines have ports of their own. Elsewhere, all that use a name share one port.
MachineId owner_of(const Model& model, const Event& event) {
  return model.language == "xlia" ? event.machine : none<MachineId>;
}

void name_apart(const Model& model, std::vector<Port>& ports) {
  std::map<std::pair<Direction, std::string>, int> uses;
  for (const Port& port : ports) ++uses[{port.direction, port.bare_name}];
  std::set<std::pair<Direction, std::string>> taken;
  for (const auto& [name, count] : uses) {
    if (count == 1) taken.insert(name);
  }
  for (Port& port : ports) {
    if (uses[{port.direction, port.bare_name}] == 1) continue;
    const MachineId machine = owner_of(model, model.events[port.events[0]]);
    const std::string stem =
        (machine == none<MachineId> ? "" : model.machines[machine].name + ".") + port.name;
    port.name = stem;
    for (int copy = 2; !taken.emplace(port.direction, port.name).second; ++copy)
      port.name = stem + "_" + std::to_string(copy);
  }
}

/// Logs and tests are UTF-8, and a text in another encoding would never equal theirs.
void require_utf8(const Model& model, const std::vector<Port>& ports) {
  const auto require = [&](const std::string& text) {
    if (is_utf8(text)) return;
    model.sources.fail(
        {}, "'" + one_line(text) + "' is not UTF-8, as logs and tests are; save the model as UTF-8");
  };
  bool has_texts = false;
  for (const Port& port : ports) {
    require(port.name);
    has_texts |= std::ranges::count(port.fields, Sort::text, &Field::sort) > 0;
  }
  if (has_texts) std::ranges::for_each(model.literals, require);
}

}  // namespace

const char* name_of(Direction direction) { return direction == Direction::input ? "input" : "output"; }

Interface interface_of(const Model& model) {
  Interface interface;
  std::map<EventId, std::vector<Field>> used;
  for (const StmtId id : reachable_statements(model, {model.init, model.step})) {
    const Stmt& stmt = model.stmts[id];
    interface.timed |= stmt.kind == StmtKind::elapse;
    if (stmt.kind != StmtKind::observe) continue;
    const EventKind kind = model.events[EventId{stmt.id}].kind;
    if (kind == EventKind::input || kind == EventKind::output)
      note_fields(model, stmt, used[EventId{stmt.id}]);
  }
  std::vector<Port> ports;
  std::map<std::tuple<std::string, Direction, MachineId>, std::vector<std::size_t>> namesakes;
  for (const auto& entry : used) {
    const Event& event = model.events[entry.first];
    const Direction direction = event.kind == EventKind::input ? Direction::input : Direction::output;
    std::vector<std::size_t>& known = namesakes[{event.name, direction, owner_of(model, event)}];
    auto port = std::ranges::find_if(known, [&](std::size_t i) { return ports[i].fields == entry.second; });
    if (port == known.end()) {
      port = known.insert(port, ports.size());
      ports.push_back({event.name, event.name, direction, entry.second, {}});
    }
    ports[*port].events.push_back(entry.first);
  }
  name_apart(model, ports);
  require_utf8(model, ports);
  for (std::size_t i = 0; i < model.events.size(); ++i) interface.port_of.add(none<PortId>);
  for (Port& port : ports) {
    const PortId id = interface.ports.add(std::move(port));
    for (const EventId event : interface.ports[id].events) interface.port_of[event] = id;
  }
  return interface;
}

}  // namespace trawl::testing
