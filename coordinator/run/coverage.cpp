#include "coordinator/run/coverage.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "worker/eval/evaluator.hpp"
#include "worker/search/stored_nodes.hpp"

namespace trawl {
namespace {

using Place = std::pair<MachineId, std::uint32_t>;

std::string file_of(const Model& model, Position position) {
  return position.file == none<FileId> ? "" : model.sources[position.file].path;
}

void sort_gaps(Tally& tally) {
  std::stable_sort(tally.gaps.begin(), tally.gaps.end(), [](const Gap& a, const Gap& b) {
    return std::tie(a.file, a.line) < std::tie(b.file, b.line);
  });
}

/// A machine can come to rest in a state without a transition to it: at the start, or when another starts it.
void strike_stored_places(const Job& job, StoredNodes& nodes, std::set<Place>& missed) {
  constexpr std::uint64_t nodes_per_evaluator = 10'000;  // It keeps every term that it unpacks.
  std::optional<Evaluator> evaluator;
  std::uint64_t count = 0;
  nodes.for_each([&](NodeId, NodeId, std::span<const Word> node) {
    if (count++ % nodes_per_evaluator == 0) evaluator.emplace(job.model, job.options.merge);
    const Context context = evaluator->unpack(node.data());
    for (const MachineId id : job.model.machines.ids()) {
      const Value location = context.cells[evaluator->cells().first[job.model.machines[id].control]];
      missed.erase({id, static_cast<std::uint32_t>(location.as_small())});
    }
    return !missed.empty();
  });
}

}  // namespace

const std::string& owner_name(const Model& model, MachineId id, CoverageScope scope) {
  if (id == none<MachineId>) return model.name;
  const Machine& machine = model.machines[id];
  return scope == CoverageScope::model && !machine.type.empty() ? machine.type : machine.name;
}

CoverageScope coverage_scope(const Model& model, const Request& request) {
  // Promela's instances are slots for processes that may never be started.
  const bool by_model =
      request.coverage_scope.empty() ? model.language == "promela" : request.coverage_scope == "model";
  return by_model ? CoverageScope::model : CoverageScope::instance;
}

std::vector<std::vector<TransitionId>> transition_groups(const Model& model, CoverageScope scope) {
  std::vector<std::vector<TransitionId>> groups;
  std::map<std::tuple<Position, std::string_view, std::string_view>, std::size_t> group_of;
  for (const TransitionId id : model.transitions.ids()) {
    const Transition& transition = model.transitions[id];
    const bool observes =
        transition.machine != none<MachineId> && model.machines[transition.machine].observer;
    if (!transition.written || observes) continue;
    std::size_t group = groups.size();
    if (scope == CoverageScope::model) {
      const std::string& owner = owner_name(model, transition.machine, scope);
      group = group_of.try_emplace({transition.position, owner, transition.label}, group).first->second;
    }
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(id);
  }
  return groups;
}

Coverage transition_coverage(const Model& model, CoverageScope scope,
                             const std::vector<std::uint8_t>& fired) {
  Coverage coverage{.scope = scope};
  for (const std::vector<TransitionId>& group : transition_groups(model, scope)) {
    const bool reached = std::ranges::any_of(
        group, [&](TransitionId id) { return index_of(id) < fired.size() && fired[index_of(id)] != 0; });
    const Transition& first = model.transitions[group[0]];
    const std::string file = file_of(model, first.position);
    ++coverage.transitions.total;
    if (!file.empty()) coverage.lines[file][first.position.line] += reached;
    if (reached) continue;
    coverage.transitions.gaps.push_back(
        {file, first.position.line, owner_name(model, first.machine, scope), first.label});
  }
  sort_gaps(coverage.transitions);
  return coverage;
}

std::optional<Tally> state_coverage(const Job& job, CoverageScope scope,
                                    const std::vector<std::uint8_t>& fired, StoredNodes& nodes) {
  const Model& model = job.model;
  std::set<Place> missed;
  std::map<std::tuple<Position, std::string, std::string>, std::vector<Place>> groups;
  for (const MachineId id : model.machines.ids()) {
    const Machine& machine = model.machines[id];
    for (std::uint32_t at = 0; at < machine.locations.size() && !machine.observer; ++at) {
      const Location& location = machine.locations[at];
      if (!location.drawn) continue;
      missed.emplace(id, at);
      groups[{location.position, owner_name(model, id, scope), location.name}].emplace_back(id, at);
    }
  }
  if (groups.empty()) return std::nullopt;
  for (const TransitionId id : model.transitions.ids()) {
    if (index_of(id) >= fired.size() || fired[index_of(id)] == 0) continue;
    const Transition& transition = model.transitions[id];
    missed.erase({transition.machine, transition.source});
    missed.erase({transition.machine, transition.target});
  }
  if (!missed.empty()) strike_stored_places(job, nodes, missed);

  Tally tally{.total = groups.size()};
  for (const auto& [key, places] : groups) {
    if (!std::ranges::all_of(places, [&](const Place& place) { return missed.contains(place); })) continue;
    const auto& [position, owner, name] = key;
    tally.gaps.push_back({file_of(model, position), position.line, owner, name});
  }
  sort_gaps(tally);
  return tally;
}

}  // namespace trawl
