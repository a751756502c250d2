#include "common/change/comparison.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "common/change/matching.hpp"

namespace trawl {
namespace {

/// Things of one kind, by their names.
using Listing = std::map<std::string, Fingerprint>;

Listing variables_of(const Version& version) {
  Listing listing;
  for (const Variable& variable : version.model.variables) {
    if (variable.role != Role::data && variable.role != Role::clock) continue;
    listing[variable.name] += joined_print(static_cast<Fingerprint>(variable.sort), variable.cells());
  }
  return listing;
}

Listing states_of(const Version& version) {
  Listing listing;
  for (const Machine& machine : version.model.machines) {
    for (const Location& location : machine.locations) {
      if (location.drawn) listing[machine.name + '.' + location.name] = 0;
    }
  }
  return listing;
}

Listing properties_of(const Version& version) {
  Listing listing;
  for (const Property& property : version.model.properties)
    listing[property.name] = version.prints.of(property);
  return listing;
}

/// What initialisation stores in each of the author's variables. All else that it does is under "".
Listing initial_values_of(const Version& version) {
  const Model& model = version.model;
  Listing listing;
  for (const auto& [name, print] : variables_of(version)) listing[name] = 0;
  listing[""] = 0;
  std::set<StmtId> seen{none<StmtId>};
  for (std::vector<StmtId> open{model.init}; !open.empty();) {
    const StmtId id = open.back();
    open.pop_back();
    if (!seen.insert(id).second) continue;
    const Stmt& stmt = model.stmts[id];
    if (stmt.kind == StmtKind::sequence || stmt.kind == StmtKind::together) {
      open.insert(open.end(), stmt.children.begin(), stmt.children.end());
    } else if (stmt.kind != StmtKind::assign && stmt.kind != StmtKind::fresh) {
      listing[""] += version.prints.of(id);
    } else if (const Variable& variable = model.variables[VarId{stmt.id}]; variable.role != Role::scratch) {
      listing[listing.contains(variable.name) ? variable.name : ""] += version.prints.of(id);
    }
  }
  return listing;
}

void list_changes(const std::string& kind, const Listing& before, const Listing& now,
                  std::vector<std::string>& changes) {
  const auto note = [&](const std::string& name, const char* what) {
    changes.push_back(std::string(kind).append(" ").append(name).append(what));
  };
  for (const auto& [name, print] : now) {
    if (!before.contains(name)) note(name, " is added");
    if (before.contains(name) && before.at(name) != print) note(name, " is changed");
  }
  for (const auto& [name, print] : before) {
    if (!now.contains(name)) note(name, " is removed");
  }
}

/// Returns the variables that start with other values.
std::vector<VarId> compare_starts(const Version& before, const Version& now, Comparison& comparison) {
  const Listing old_values = initial_values_of(before);
  std::vector<VarId> changed;
  for (const auto& [name, print] : initial_values_of(now)) {
    if (!old_values.contains(name) || old_values.at(name) == print) continue;
    comparison.others.push_back(name.empty() ? "initialisation is changed"
                                             : "the initial value of " + name + " is changed");
    comparison.pervasive |= name.empty();
    for (const VarId id : now.model.variables.ids()) {
      if (now.model.variables[id].name == name) changed.push_back(id);
    }
  }
  return changed;
}

/// What depended on a removed transition is found in the old version.
void add_former_dependents(const Model& old_model, Comparison& comparison) {
  std::vector<TransitionId> current(old_model.transitions.size(), none<TransitionId>);
  std::vector<TransitionId> changed = comparison.removed;
  for (std::uint32_t i = 0; i < comparison.former.size(); ++i) {
    if (comparison.former[i] != none<TransitionId>) current[index_of(comparison.former[i])] = TransitionId{i};
  }
  for (const TransitionId id : comparison.edited) changed.push_back(comparison.former[index_of(id)]);
  const std::vector<bool> known = comparison.touched();
  for (Dependent dependent : dependents(old_model, changed)) {
    dependent.transition = current[index_of(dependent.transition)];
    dependent.through = current[index_of(dependent.through)];
    if (!known[index_of(dependent.transition)]) comparison.dependent.push_back(dependent);
  }
  std::ranges::sort(comparison.dependent, {}, &Dependent::transition);
}

void list_transitions(const Model& old_model, const Matching& matching, Comparison& comparison) {
  std::vector<bool> kept(old_model.transitions.size());
  for (std::uint32_t i = 0; i < matching.former.size(); ++i) {
    if (matching.edited[i]) comparison.edited.push_back(TransitionId{i});
    if (matching.former[i] == none<TransitionId>) {
      comparison.added.push_back(TransitionId{i});
    } else {
      kept[index_of(matching.former[i])] = true;
    }
  }
  for (const TransitionId id : old_model.transitions.ids()) {
    if (!kept[index_of(id)]) comparison.removed.push_back(id);
  }
}

Fingerprint whole_print(const Model& model) {
  return Fingerprints(model, Fingerprints::Places::told_apart).of_model();
}

}  // namespace

std::vector<bool> Comparison::touched() const {
  std::vector<bool> marks(former.size());
  for (const TransitionId id : added) marks[index_of(id)] = true;
  for (const TransitionId id : edited) marks[index_of(id)] = true;
  for (const Dependent& entry : dependent) marks[index_of(entry.transition)] = true;
  return marks;
}

void adopt_instance_names(Model& old_model, const Model& new_model) {
  const auto is_numbered = [](const Machine& machine) {
    return machine.name.starts_with(machine.type + '(');
  };
  std::map<std::string, std::deque<std::string>> names_by_type;
  for (const Machine& machine : new_model.machines) {
    if (is_numbered(machine)) names_by_type[machine.type].push_back(machine.name);
  }
  std::map<std::string, std::size_t> instances;
  for (const Machine& machine : old_model.machines) instances[machine.type] += is_numbered(machine) ? 1 : 0;
  std::erase_if(names_by_type,
                [&](const auto& entry) { return entry.second.size() != instances[entry.first]; });

  std::map<std::string, std::string> new_names;
  for (const MachineId id : old_model.machines.ids()) {
    Machine& machine = old_model.machines[id];
    const auto names = names_by_type.find(machine.type);
    if (!is_numbered(machine) || names == names_by_type.end()) continue;
    if (machine.name != names->second.front()) new_names[machine.name] = names->second.front();
    machine.name = names->second.front();
    names->second.pop_front();
  }
  for (const VarId id : old_model.variables.ids()) {
    std::string& name = old_model.variables[id].name;
    const auto owner = new_names.find(name.substr(0, name.find('.')));
    if (owner != new_names.end()) name.replace(0, owner->first.size(), owner->second);
  }
}

Comparison compare_models(const Model& old_model, const Model& new_model) {
  const Version before(old_model);
  const Version now(new_model);
  const Matching matching = match_transitions(before, now);
  Comparison comparison{.former = matching.former};
  if (whole_print(old_model) == whole_print(new_model)) return comparison;

  list_transitions(old_model, matching, comparison);
  const std::vector<VarId> restarted = compare_starts(before, now, comparison);
  list_changes("state", states_of(before), states_of(now), comparison.others);
  list_changes("variable", variables_of(before), variables_of(now), comparison.others);
  list_changes("property", properties_of(before), properties_of(now), comparison.others);
  if (comparison.same()) {
    comparison.others.emplace_back("scheduling, priorities or other code outside the transitions is changed");
    comparison.pervasive = true;
  }
  std::vector<TransitionId> changed = comparison.added;
  changed.insert(changed.end(), comparison.edited.begin(), comparison.edited.end());
  comparison.dependent = dependents(new_model, changed, restarted);
  add_former_dependents(old_model, comparison);
  return comparison;
}

}  // namespace trawl
