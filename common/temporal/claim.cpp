#include "common/temporal/claim.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/model/walk.hpp"
#include "common/temporal/automaton.hpp"

namespace trawl {
namespace {

/// State `s` of an automaton is location `s + 1`, since location 0 means "not running".
MachineId add_observer(Builder& builder, const Property& property, std::uint32_t states) {
  Model& model = builder.model();
  const MachineId id = builder.machine(property.name, property.name, states + 1);
  Machine& machine = model.machines[id];
  machine.observer = true;
  for (std::uint32_t location = 1; location <= states; ++location) {
    machine.locations[location] = {fmt::format("claim state {}", location), property.position,
                                   builder.skip()};
  }
  model.init =
      builder.sequence({builder.go(id, 1), model.init == none<StmtId> ? builder.skip() : model.init});
  return id;
}

StmtId fire_new(Builder& builder, const Property& property, std::uint32_t source, std::uint32_t target,
                std::string label) {
  return builder.fire(builder.model().transitions.add(
      {property.claim, source, target, std::move(label), property.position, false}));
}

StmtId move_of(Builder& builder, const Property& property, const Automaton& automaton, std::uint32_t state,
               const Automaton::Edge& edge) {
  std::vector<StmtId> parts;
  std::string label;
  for (const std::uint32_t literal : edge.guard) {
    const Predicate& atom = automaton.atoms[literal / 2];
    const bool negated = literal % 2 != 0;
    parts.push_back(builder.assume(negated ? builder.negation(atom.condition) : atom.condition));
    label += fmt::format("{}{}({})", label.empty() ? "" : " && ", negated ? "!" : "", atom.text);
  }
  const bool ends = edge.target == Automaton::accept_all;
  const std::uint32_t target = 1 + (ends ? state : edge.target);
  parts.push_back(fire_new(builder, property, state + 1, target, label.empty() ? "true" : label));
  parts.push_back(ends ? builder.fault(builder.site(SiteKind::claim, property.name + " is violated"))
                       : builder.go(property.claim, target));
  return builder.sequence(parts);
}

ClaimTraits follow(Builder& builder, Property& property, const Automaton& automaton) {
  property.claim = add_observer(builder, property, automaton.states.size());
  std::vector<ExprId> accepting;
  for (std::uint32_t state = 0; state < automaton.states.size(); ++state) {
    std::vector<StmtId> moves;
    for (const Automaton::Edge& edge : automaton.states[state].edges) {
      moves.push_back(move_of(builder, property, automaton, state, edge));
    }
    builder.model().machines[property.claim].locations[state + 1].moves = builder.choice(moves);
    if (automaton.states[state].accepting) accepting.push_back(builder.is_at(property.claim, state + 1));
  }
  property.condition = builder.any(accepting);
  return {!accepting.empty(), automaton.counts_steps};
}

ClaimTraits formula_claim(Builder& builder, Property& property) {
  const auto automaton = refuting_automaton(builder, property.formula);
  if (automaton) return follow(builder, property, *automaton);
  const std::string cause = fmt::format(
      "{} is too large: its automaton needs over {} states, or too many edges. Check its parts one by one",
      property.name, max_automaton_states);
  builder.model().sources.fail(property.position, cause);
}

/// Guesses the point after which there is no more progress.
ClaimTraits progress_claim(Builder& builder, Property& property) {
  const ExprId progress = builder.model().progress;
  const Automaton::Edge idle{1, {1}};
  return follow(builder, property,
                {.states = {{false, {{0, {}}, idle}}, {true, {idle}}},
                 .atoms = {{"progress", progress == none<ExprId> ? builder.boolean(false) : progress}}});
}

ClaimTraits invariant_claim(Builder& builder, Property& property) {
  property.claim = add_observer(builder, property, 1);
  // A `check` would vanish with the step in a state where nothing can move.
  const StmtId broken = builder.sequence({builder.assume(builder.negation(property.condition)),
                                          builder.fault(builder.site(SiteKind::invariant, property.name))});
  builder.model().machines[property.claim].locations[1].moves = builder.choice({broken, builder.skip()});
  property.condition = builder.boolean(false);
  return {};
}

bool may_accept(Builder& builder, Property& property) {
  if (property.condition == none<ExprId>) property.condition = builder.boolean(false);
  return builder.constant_value(property.condition) != 0 ||
         !accepting_marks(builder.model(), property).empty();
}

}  // namespace

std::vector<StmtId> accepting_marks(const Model& model, const Property& property) {
  if (property.kind != Property::Kind::claim && property.kind != Property::Kind::acceptance) return {};
  std::vector<StmtId> roots{model.step};
  for (const Location& location : model.machines[property.claim].locations) roots.push_back(location.moves);
  std::vector<StmtId> marks = reachable_statements(model, roots);
  std::erase_if(marks, [&](StmtId id) { return model.stmts[id].kind != StmtKind::pass_accepting; });
  std::ranges::sort(marks);
  return marks;
}

std::optional<ClaimTraits> close_claim(Builder& builder, Property& property) {
  builder.at(property.position);
  const std::optional<Automaton> closure = stutter_closure(builder, property);
  return closure ? std::optional(follow(builder, property, *closure)) : std::nullopt;
}

ClaimTraits make_claim(Builder& builder, Property& property) {
  builder.at(property.position);
  switch (property.kind) {
    case Property::Kind::formula: return formula_claim(builder, property);
    case Property::Kind::progress: return progress_claim(builder, property);
    case Property::Kind::invariant: return invariant_claim(builder, property);
    case Property::Kind::claim: return {may_accept(builder, property), true};
    case Property::Kind::acceptance: break;
  }
  property.claim = add_observer(builder, property, 1);
  property.condition = builder.model().accepting;
  return {may_accept(builder, property), false};
}

}  // namespace trawl
