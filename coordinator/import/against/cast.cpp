#include "coordinator/import/against/cast.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/model/walk.hpp"
#include "coordinator/import/sequence/diagram.hpp"

namespace trawl::against {

std::optional<std::size_t> Part::instance_of(MachineId machine) const {
  const auto found = std::ranges::find(machines, machine);
  if (found == machines.end()) return std::nullopt;
  return whole ? 0 : found - machines.begin();
}

bool is_alike(std::string_view one, std::string_view other) {
  using sequence::identifier;
  return lower_case(identifier(one)) == lower_case(identifier(other));
}

Part part_named(const Model& model, const std::string& name) {
  const auto those = [&](auto matches) {
    Part part;
    for (const MachineId id : model.machines.ids()) {
      if (!model.machines[id].observer && matches(model.machines[id])) part.machines.push_back(id);
    }
    return part;
  };
  if (name.empty()) return {};
  for (const Part& part : {those([&](const Machine& machine) { return machine.name == name; }),
                           those([&](const Machine& machine) { return machine.type == name; }),
                           those([&](const Machine& machine) { return machine.name.ends_with('.' + name); }),
                           those([&](const Machine& machine) { return is_alike(machine.name, name); }),
                           those([&](const Machine& machine) { return is_alike(machine.type, name); })}) {
    if (!part.is_environment()) return part;
  }
  if (!is_alike(name, model.name) && !is_alike(name, "system")) return {};
  Part all = those([](const Machine&) { return true; });
  all.machines.push_back(none<MachineId>);
  all.whole = true;
  return all;
}

std::size_t started_at_once(const Model& model, const Part& part) {
  std::set<VarId> assigned;
  for (const StmtId id : reachable_statements(model, {model.init})) {
    if (model.stmts[id].kind == StmtKind::assign) assigned.insert(VarId{model.stmts[id].id});
  }
  return std::ranges::count_if(part.machines,
                               [&](MachineId id) { return assigned.contains(model.machines[id].control); });
}

void refuse_lifeline(const Model& model, const std::string& name, Position position) {
  constexpr std::size_t most_listed = 20;
  std::vector<std::string> names;
  for (const Machine& machine : model.machines) {
    if (!machine.observer && names.size() < most_listed) names.push_back(machine.name);
  }
  model.sources.fail(position,
                     fmt::format("'{}' is no machine of the model, and exchanges nothing with it as its "
                                 "environment; the machines are {}",
                                 name, fmt::join(names, ", ")));
}

}  // namespace trawl::against
