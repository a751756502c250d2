#include "worker/reuse/renaming.hpp"

#include <algorithm>
#include <deque>
#include <numeric>

namespace trawl {
namespace {

using Names = std::vector<std::string>;

/// Pairs equal names, in order. The rest may have been renamed, so it is paired in order too.
std::vector<std::uint32_t> pair_by_name(const Names& earlier, const Names& now) {
  std::map<std::string_view, std::deque<std::uint32_t>> free;
  for (std::uint32_t i = 0; i < now.size(); ++i) free[now[i]].push_back(i);
  std::vector<std::uint32_t> partners(earlier.size(), unpaired);
  std::vector<bool> taken(now.size());
  for (std::size_t i = 0; i < earlier.size(); ++i) {
    std::deque<std::uint32_t>& namesakes = free[earlier[i]];
    if (namesakes.empty()) continue;
    taken[partners[i] = namesakes.front()] = true;
    namesakes.pop_front();
  }
  std::uint32_t next = 0;
  for (std::uint32_t& partner : partners) {
    while (next < now.size() && taken[next]) ++next;
    if (partner == unpaired && next < now.size()) partner = next++;
  }
  return partners;
}

struct Kin {
  std::vector<VarId> ids;
  Names names;
};

/// The variables of the state, grouped by what partners must share.
std::map<std::tuple<Sort, Role, std::uint32_t>, Kin> kin_of(const Model& model) {
  std::map<std::tuple<Sort, Role, std::uint32_t>, Kin> groups;
  for (const VarId id : model.variables.ids()) {
    const Variable& variable = model.variables[id];
    if (variable.role == Role::scratch) continue;
    Kin& kin = groups[{variable.sort, variable.role, variable.cells()}];
    kin.ids.push_back(id);
    kin.names.push_back(variable.name);
  }
  return groups;
}

bool has_drawn_states(const Machine& machine) {
  return std::ranges::any_of(machine.locations, &Location::drawn);
}

/// A place between statements is known by the texts of those that leave it.
Names location_names(const Model& model, const Machine& machine) {
  Names names(machine.locations.size());
  if (has_drawn_states(machine)) {
    std::ranges::transform(machine.locations, names.begin(), &Location::name);
    return names;
  }
  for (const Transition& transition : model.transitions) {
    if (transition.machine != none<MachineId> && &model.machines[transition.machine] == &machine &&
        transition.source < names.size()) {
      names[transition.source] += transition.label;
    }
  }
  return names;
}

}  // namespace

std::vector<const Machine*> machines_by_control(const Model& model) {
  std::vector<const Machine*> machines(model.variables.size());
  for (const Machine& machine : model.machines) {
    if (machine.control != none<VarId> && model.variables[machine.control].role == Role::control)
      machines[index_of(machine.control)] = &machine;
  }
  return machines;
}

Renaming::Renaming(const Model& earlier, const Model& now) {
  for (std::size_t i = 0; i < earlier.variables.size(); ++i) {
    variables.add(none<VarId>);
    locations.add({});
  }
  auto later = kin_of(now);
  for (const auto& [traits, kin] : kin_of(earlier)) {
    const std::vector<std::uint32_t> partners = pair_by_name(kin.names, later[traits].names);
    for (std::size_t i = 0; i < partners.size(); ++i) {
      if (partners[i] != unpaired) variables[kin.ids[i]] = later[traits].ids[partners[i]];
    }
  }
  const std::vector<const Machine*> old_machines = machines_by_control(earlier);
  const std::vector<const Machine*> new_machines = machines_by_control(now);
  for (const VarId id : earlier.variables.ids()) {
    const Machine* before = old_machines[index_of(id)];
    const Machine* machine = variables[id] == none<VarId> ? nullptr : new_machines[index_of(variables[id])];
    if (before == nullptr || machine == nullptr) continue;
    if (!has_drawn_states(*machine) && before->locations.size() == machine->locations.size()) {
      locations[id].resize(machine->locations.size());
      std::iota(locations[id].begin(), locations[id].end(), 0);
    } else {
      locations[id] = pair_by_name(location_names(earlier, *before), location_names(now, *machine));
    }
  }
}

bool Renaming::renumbers(VarId earlier) const {
  const std::vector<std::uint32_t>& partners = locations[earlier];
  for (std::uint32_t i = 0; i < partners.size(); ++i) {
    if (partners[i] != unpaired && partners[i] != i) return true;
  }
  return false;
}

}  // namespace trawl
