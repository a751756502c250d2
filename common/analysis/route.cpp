#include "common/analysis/route.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "common/analysis/steps.hpp"
#include "common/errors.hpp"

namespace trawl {
namespace {

/// All that goes by one name.
struct Named {
  std::set<TransitionId> transitions;
  std::set<EventId> events;
  std::vector<std::pair<MachineId, std::uint32_t>> states;

  [[nodiscard]] bool empty() const { return transitions.empty() && events.empty() && states.empty(); }
};

/// Whether `text` is the end of the dotted path to `name`, through `machine` or through its type.
bool leads_to(const Model& model, const std::string& text, MachineId machine, const std::string& name) {
  const auto ends = [&](const std::string& owner) {
    return ('.' + owner + '.' + name).ends_with('.' + text);
  };
  return machine == none<MachineId>
             ? text == name
             : ends(model.machines[machine].name) || ends(model.machines[machine].type);
}

/// The label of a transition may be its text, which is not to be taken for the condition that reads the same.
bool is_identifier(const std::string& text) {
  return std::ranges::all_of(text,
                             [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '#'; });
}

Named look_up(const Model& model, const std::string& text) {
  Named named;
  for (const TransitionId id : model.transitions.ids()) {
    const auto& [machine, source, target, label, position, written] = model.transitions[id];
    if (!written || !is_identifier(label)) continue;
    const bool by_state =
        machine != none<MachineId> &&
        leads_to(model, text, machine, model.machines[machine].locations[source].name + '.' + label);
    if (by_state || leads_to(model, text, machine, label)) named.transitions.insert(id);
  }
  for (const EventId id : model.events.ids()) {
    const Event& event = model.events[id];
    if (event.kind == EventKind::print) continue;
    const bool incoming = event.kind == EventKind::input || event.kind == EventKind::receive;
    const std::string name = event.name.substr(0, event.name.find("[]"));
    if (leads_to(model, text, event.machine, name) ||
        leads_to(model, text, event.machine, name + (incoming ? '?' : '!'))) {
      named.events.insert(id);
    }
  }
  for (const MachineId id : model.machines.ids()) {
    const Machine& machine = model.machines[id];
    // Beside drawn states, the others are pseudo-states, where no step ends. Else they go by their labels.
    const bool draws = std::ranges::any_of(machine.locations, &Location::drawn);
    for (std::uint32_t at = 1; at < machine.locations.size() && !machine.observer; ++at) {
      const Location& location = machine.locations[at];
      const bool restful = draws ? location.drawn : is_identifier(location.name);
      if (restful && leads_to(model, text, id, location.name)) named.states.emplace_back(id, at);
    }
  }
  return named;
}

/// True at the end of a step that meets the waypoint.
ExprId meeting(Builder& builder, const Route& route, const std::string& text) {
  Model& model = builder.model();
  if (std::ranges::count(route.conditions, text) > 0) {
    const auto predicate = std::ranges::find(model.predicates, text, &Predicate::text);
    if (predicate != model.predicates.end()) return predicate->condition;
  }
  const Named named = look_up(model, text);
  if (named.empty()) throw InputError("trawl: error: the model has nothing named '" + text + "'");
  const VarId happened = add_mark(model, "met " + text, Role::scratch);
  mark_statements(builder, happened, [&](const Stmt& stmt) {
    return (stmt.kind == StmtKind::fire && named.transitions.contains(TransitionId{stmt.id})) ||
           (stmt.kind == StmtKind::observe && named.events.contains(EventId{stmt.id}));
  });
  std::vector<ExprId> ways{builder.load(happened)};
  for (const auto& [machine, location] : named.states) ways.push_back(builder.is_at(machine, location));
  return builder.any(ways);
}

}  // namespace

bool names_waypoint(const Model& model, const std::string& text) {
  const auto is_called_so = [&](const Variable& variable) {
    return variable.role == Role::data && variable.name == text;
  };
  return std::ranges::none_of(model.variables, is_called_so) && !look_up(model, text).empty();
}

std::vector<PredicateId> add_milestones(Model& model, const Route& route) {
  Builder builder(model);
  const ExprId yes = builder.boolean(true);
  // One step passes a waypoint once, however often the route lists it: after that it is `spent`.
  std::map<std::string, std::pair<ExprId, VarId>> distinct;
  std::vector<ExprId> passed;
  std::vector<StmtId> updates;
  std::vector<PredicateId> milestones;
  std::string whole;
  for (const std::string& text : route.waypoints) {
    if (!distinct.contains(text)) {
      distinct[text] = {meeting(builder, route, text), add_mark(model, "spent " + text, Role::scratch)};
    }
    const auto [met, spent] = distinct[text];
    const VarId mark = add_mark(model, "passed " + text, Role::internal);
    const ExprId due =
        builder.all({route.any_order || passed.empty() ? yes : passed.back(),
                     builder.negation(builder.load(mark)), builder.negation(builder.load(spent))});
    const StmtId pass = builder.sequence({builder.assign(mark, yes), builder.assign(spent, yes)});
    updates.push_back(builder.branch(builder.all({due, met}), pass, builder.skip()));
    passed.push_back(builder.load(mark));
    milestones.push_back(model.predicates.add({"passed " + text, passed.back()}));
    whole += (whole.empty() ? "" : route.any_order ? " and " : ", then ") + text;
  }
  after_each_step(builder, builder.sequence(updates));
  milestones.push_back(model.predicates.add({"the end of a path through " + whole, builder.all(passed)}));
  return milestones;
}

}  // namespace trawl
