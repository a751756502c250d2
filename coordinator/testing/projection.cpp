#include "coordinator/testing/projection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

#include "common/errors.hpp"
#include "common/model/walk.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/testing/chart_system.hpp"

namespace trawl::testing {
namespace {

bool is_message(const Event& event) {
  return event.kind == EventKind::send || event.kind == EventKind::receive;
}

bool lies_in(const std::string& machine, const std::string& name) {
  return machine == name || (machine.starts_with(name) && machine[name.size()] == '.');
}

std::set<MachineId> machines_named(const Model& model, const std::vector<std::string>& names) {
  std::set<MachineId> found;
  for (const std::string& name : names) {
    const bool by_name =
        std::ranges::any_of(model.machines, [&](const Machine& m) { return lies_in(m.name, name); });
    bool any = false;
    for (const MachineId id : model.machines.ids()) {
      if (!lies_in(by_name ? model.machines[id].name : model.machines[id].type, name)) continue;
      found.insert(id);
      any = true;
    }
    if (any) continue;
    const std::vector<std::string> known = components_of(model);
    throw InputError(fmt::format("{}: error: no machine '{}'; those with messages are {}",
                                 model.sources[FileId{0}].path, one_line(name),
                                 known.empty() ? "none" : one_line(joined(known, ", "), 400)));
  }
  return found;
}

/// One event on one queue or link; that is empty if it is not constant.
using Use = std::pair<EventId, std::optional<std::int64_t>>;

class Projector {
 public:
  Projector(Model& model, std::set<MachineId> inside)
      : model_(model),
        inside_(std::move(inside)),
        used_(reachable_statements(model, {model.init, model.step})) {
    std::ranges::sort(used_);
    for (const StmtId id : used_) {
      if (const std::optional<Use> use = use_in(id)) uses_.insert(*use);
    }
  }

  std::vector<EventId> run() {
    std::map<Use, EventId> shown;
    for (const Use& use : uses_) {
      if (is_inside(use.first) && crosses_border(use) && !is_copy(use)) shown[use] = none<EventId>;
    }
    std::vector<EventId> unseen = silence_others();
    for (auto& [use, event] : shown) event = as_port(use.first);
    for (const StmtId id : used_) {
      const std::optional<Use> use = use_in(id);
      if (!use || !shown.contains(*use)) continue;
      Stmt& observe = model_.stmts[id];
      if (!shows_link(use->first)) observe.exprs.erase(observe.exprs.begin());
      observe.id = index_of(shown[*use]);
    }
    for (Transition& transition : model_.transitions)
      transition.written &= inside_.contains(transition.machine);
    return unseen;
  }

 private:
  [[nodiscard]] bool is_inside(EventId event) const { return inside_.contains(model_.events[event].machine); }

  [[nodiscard]] std::optional<Use> use_in(StmtId id) const {
    const Stmt& stmt = model_.stmts[id];
    if (stmt.kind != StmtKind::observe || !is_message(model_.events[EventId{stmt.id}])) return std::nullopt;
    const Expr& link = model_.exprs[stmt.exprs[0]];
    return Use{EventId{stmt.id}, link.op == Op::constant ? std::optional(link.value) : std::nullopt};
  }

  /// A message stays within the component only if all its partners are there.
  [[nodiscard]] bool crosses_border(const Use& use) const {
    const Event& event = model_.events[use.first];
    bool has_partner = false;
    for (const auto& [id, link] : uses_) {
      const Event& other = model_.events[id];
      const bool named_alike =
          other.name == event.name || other.name == "channel[]" || event.name == "channel[]";
      if (other.kind == event.kind || (link && use.second ? link != use.second : !named_alike)) continue;
      if (!is_inside(id)) return true;
      has_partner = true;
    }
    return !has_partner;
  }

  /// A multicast is one send for each buffer, and no choice ever has one of them without the other.
  [[nodiscard]] bool is_copy(const Use& use) const {
    if (shows_link(use.first) || model_.events[use.first].kind != EventKind::send) return false;
    for (auto first = uses_.lower_bound({use.first, std::nullopt}); *first != use; ++first) {
      if (crosses_border(*first) && always_together(*first, use)) return true;
    }
    return false;
  }

  [[nodiscard]] bool always_together(const Use& a, const Use& b) const {
    constexpr int both = 3;
    std::vector<int> holds(model_.stmts.size());
    for (const StmtId id : used_) {
      const Stmt& stmt = model_.stmts[id];
      int& own = holds[index_of(id)] = (use_in(id) == a ? 1 : 0) | (use_in(id) == b ? 2 : 0);
      for (const StmtId child : stmt.children) {
        const int part = holds[index_of(child)];
        if (stmt.kind == StmtKind::choice && part != 0 && part != both) return false;
        own |= part;
      }
    }
    return true;
  }

  /// The name of a Promela channel in an array or a variable does not tell which it is.
  [[nodiscard]] bool shows_link(EventId event) const {
    return model_.events[event].name.find("[]") != std::string::npos;
  }

  EventId as_port(EventId message) {
    const auto [entry, added] = ports_.try_emplace(message);
    if (!added) return entry->second;
    Event event = model_.events[message];
    event.kind = event.kind == EventKind::send ? EventKind::output : EventKind::input;
    if (!shows_link(message) && !event.enumerations.empty())
      event.enumerations.erase(event.enumerations.begin());
    return entry->second = model_.events.add(std::move(event));
  }

  /// Each becomes a print of nothing.
  std::vector<EventId> silence_others() {
    std::vector<EventId> inputs;
    for (const EventId id : model_.events.ids()) {
      Event& event = model_.events[id];
      if (is_inside(id) || (event.kind != EventKind::input && event.kind != EventKind::output)) continue;
      if (event.kind == EventKind::input) inputs.push_back(id);
      event = {.machine = event.machine};
    }
    return inputs;
  }

  Model& model_;
  std::set<MachineId> inside_;
  std::vector<StmtId> used_;
  std::set<Use> uses_;
  std::map<EventId, EventId> ports_;
};

}  // namespace

std::vector<EventId> project_onto(Model& model, const std::vector<std::string>& machines) {
  std::set<MachineId> inside;
  if (model.language == "lsc") inside = as_chart_system(model);
  if (!machines.empty()) inside = machines_named(model, machines);
  if (machines.empty() && (inside.empty() || inside.size() == model.machines.size())) return {};
  return Projector(model, std::move(inside)).run();
}

std::vector<std::string> components_of(const Model& model) {
  std::set<MachineId> talking;
  for (const StmtId id : reachable_statements(model, {model.init, model.step})) {
    if (model.stmts[id].kind != StmtKind::observe) continue;
    const Event& event = model.events[EventId{model.stmts[id].id}];
    if (event.kind != EventKind::print && event.machine != none<MachineId>) talking.insert(event.machine);
  }
  std::vector<std::string> names;
  for (const MachineId id : talking) {
    const std::string& name = model.machines[id].name;
    if (std::ranges::none_of(names, [&](const std::string& outer) { return lies_in(name, outer); }))
      names.push_back(name);
  }
  return names;
}

}  // namespace trawl::testing
