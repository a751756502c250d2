#include <fmt/core.h>

#include "coordinator/import/xlia/control.hpp"

namespace trawl::xlia {
namespace {

bool is_history(const Unit& unit) {
  return unit.kind() == StateKind::shallow_history || unit.kind() == StateKind::deep_history;
}

void check_join(const Emitter& out, const Unit& join) {
  for (const Edge* edge : join.incoming) {
    bool is_apart = !edge->source->is_pseudo();
    for (const Edge* other : join.incoming) {
      const Unit* common = other->source;
      while (!common->encloses(*edge->source)) common = common->parent;
      is_apart &=
          other == edge || (!common->is_exclusive() && common != other->source && common != edge->source);
    }
    if (!is_apart)
      out.refuse(edge->syntax->name.position,
                 "the transitions into a join must leave states of different regions");
  }
}

void check_state(Emitter& out, const Unit& unit) {
  const Position position = unit.name.position;
  if ((unit.is_pseudo() || unit.is_end()) && !unit.is_alternative()) {
    out.refuse(position, fmt::format("'{}' must be a state of an or-machine or a region", unit.name.text));
  }
  if ((unit.is_pseudo() || unit.is_end()) && !unit.children.empty()) {
    out.refuse(position, fmt::format("'{}' cannot have states of its own", unit.name.text));
  }
  if (unit.kind() == StateKind::join) check_join(out, unit);
  for (const Edge& edge : unit.edges) {
    const Position at = edge.syntax->name.position;
    if (unit.is_pseudo() && edge.target == nullptr)
      out.refuse(at, "a transition out of a pseudo-state needs a target");
    if (unit.is_end()) out.warn(at, "a transition out of a final or terminal state never fires");
    if (edge.syntax->kind == TransitionSyntax::Kind::final && unit.children.empty()) {
      out.warn(at, "a final transition never fires from a state that has no states inside");
    }
  }
}

void add_machine(Emitter& out, Unit& unit, bool may_be_ended) {
  std::vector<Location> locations{{.name = "(inactive)", .position = unit.name.position}};
  if (unit.is_exclusive()) {
    for (Unit* child : unit.children) {
      child->location = locations.size();
      locations.push_back(
          {.name = child->name.text, .position = child->name.position, .drawn = !child->is_pseudo()});
    }
  } else {
    locations.push_back({.name = "(active)", .position = unit.name.position});
  }
  if (may_be_ended) {
    unit.ended = locations.size();
    locations.push_back({.name = "(ended)", .position = unit.name.position});
  }
  for (Location& location : locations) location.moves = out.fail();
  const bool is_system = unit.parent == nullptr;
  out.locate(unit.name.position);
  unit.machine = out.machine(is_system ? unit.name.text : unit.path,
                             is_system ? unit.name.text : unit.model_path, locations.size());
  out.model().machines[unit.machine].locations = std::move(locations);
}

void add_history(Emitter& out, Unit& unit, bool deep) {
  if (unit.is_exclusive() && unit.history == none<VarId>) {
    unit.history = out.model().variables.add({.name = unit.qualified("$history"),
                                              .range = {0, std::ssize(unit.children)},
                                              .role = Role::internal,
                                              .owner = unit.machine,
                                              .position = unit.name.position});
  }
  if (!deep) return;
  for (Unit* child : unit.children) add_history(out, *child, true);
}

// A transition belongs to the nearest machine that tells whether its source is active.
void add_transition(Emitter& out, Edge& edge) {
  Unit* state = edge.source;
  while (state != nullptr && !state->is_alternative()) state = state->parent;
  const Name& name = edge.syntax->name;
  Transition transition{.label = name.text, .position = name.position};
  if (state != nullptr) {
    const Unit* target = edge.target == nullptr ? state : state->parent->child_towards(*edge.target);
    transition.machine = state->parent->machine;
    transition.source = state->location;
    transition.target = target == nullptr ? 0 : target->location;
  } else {
    transition.machine = edge.source->machine;
  }
  if (name.text.empty()) {
    transition.label =
        edge.source->name.text + (edge.target == nullptr ? "" : " --> " + edge.target->name.text);
  }
  edge.id = out.model().transitions.add(std::move(transition));
}

bool is_in_state(const Unit& unit) {
  return unit.parent != nullptr && (unit.is_alternative() || is_in_state(*unit.parent));
}

}  // namespace

void lay_out_machines(Emitter& out, Units& units) {
  std::set<const Unit*> above_terminals;
  for (const Unit& unit : units.all()) {
    check_state(out, unit);
    if (unit.kind() != StateKind::terminal) continue;
    for (const Unit* above = unit.parent->parent; above != nullptr; above = above->parent) {
      if (above->is_exclusive()) above_terminals.insert(above);
    }
  }
  for (Unit& unit : units.all()) {
    if (unit.is_exclusive() || (!unit.edges.empty() && !is_in_state(unit)))
      add_machine(out, unit, above_terminals.contains(&unit));
  }
  for (Unit& unit : units.all()) {
    if (is_history(unit)) add_history(out, *unit.parent, unit.kind() == StateKind::deep_history);
    for (Edge& edge : unit.edges) add_transition(out, edge);
  }
}

}  // namespace trawl::xlia
