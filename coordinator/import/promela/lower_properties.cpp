#include <algorithm>

#include "coordinator/import/promela/lowering.hpp"

namespace trawl::promela {

void Lowering::lower_marks() {
  std::vector<ExprId> may_stop;
  const auto stopped = [&](const Instance& instance) {
    return is_where(instance,
                    [&](const Point& point) { return build_.boolean(point.is_end || point.marks.end); });
  };
  may_stop.reserve(processes_.size() + traces_.size());
  for (const auto& [slot, instance] : processes_) {
    may_stop.push_back(build_.any({build_.negation(is_running(instance)), stopped(instance)}));
  }
  for (const Instance& trace : traces_) {
    if (program_[trace.slot.process].kind != Process::Kind::trace) continue;
    may_stop.push_back(build_.any({equal(process_count(), 0), stopped(trace)}));
  }
  model_.valid_end = build_.all(may_stop);
  build_.at({});
  model_.deadlock = build_.site(SiteKind::deadlock, "no process can move, and not all are at a valid end");

  Marks used;
  for (const ProcessId id : program_.processes.ids()) {
    if (program_[id].kind == Process::Kind::claim) continue;
    for (const Point& point : automata_[id].points) used.add(point.marks);
  }
  if (used.accept) model_.accepting = any_marked(&Marks::accept);
  if (used.progress) model_.progress = any_marked(&Marks::progress);
}

void Lowering::lower_properties() {
  const auto add_formulas = [&](bool from_options) {
    for (const NamedExpression& named : program_.formulas) {
      if (named.from_option != from_options) continue;
      const FormulaId root = formula(named.expression);
      model_.properties.push_back(
          {.name = named.name, .formula = root, .position = program_[named.expression].position});
    }
  };
  add_formulas(false);
  for (const Instance& claim : claims_) {
    model_.properties.push_back(
        {.name = &claim == &claims_.front() ? "never" : "never:" + claim.name,
         .kind = Property::Kind::claim,
         .claim = claim.machine,
         .condition = build_.any({is_marked(claim, &Marks::accept), any_marked(&Marks::accept)}),
         .position = program_[claim.slot.process].position});
  }
  if (model_.accepting != none<ExprId>) model_.properties.push_back({"accept", Property::Kind::acceptance});
  if (model_.progress != none<ExprId>) model_.properties.push_back({"progress", Property::Kind::progress});
  add_formulas(true);

  const auto condition = [&](ExpressionId id) { return build_.convert(value(globals_, id), Sort::boolean); };
  for (const NamedExpression& invariant : program_.invariants) {
    model_.properties.push_back({.name = invariant.name,
                                 .kind = Property::Kind::invariant,
                                 .condition = condition(invariant.expression),
                                 .position = program_[invariant.expression].position});
  }
  for (const NamedExpression& predicate : program_.predicates) {
    model_.predicates.add({predicate.name, condition(predicate.expression)});
  }
}

FormulaId Lowering::formula(ExpressionId id) {
  const Expression& part = program_[id];
  Formula result{.kind = part.connective, .text = part.text};
  if (part.kind == Expression::Kind::formula) {
    result.left = formula(part.operands[0]);
    if (part.operands.size() > 1) result.right = formula(part.operands[1]);
  } else {
    result.atom = build_.convert(value(globals_, id), Sort::boolean);
  }
  return model_.formulas.add(std::move(result));
}

// A trace follows the sends on the channels that it names in sends, and likewise the receives.
StmtId Lowering::monitor(Instance& trace, Statement::Kind kind, const Offer& offer) {
  const Automaton& automaton = *trace.automaton;
  const auto on_channel = [&](StepId step) {
    const Statement* event = statement_at(trace, step);
    if (event == nullptr || event->kind != kind) return build_.boolean(false);
    return build_.binary(Op::equal, value(trace, event->subject), offer.number);
  };
  std::vector<ExprId> followed;
  for (const StepId step : automaton.steps.ids()) followed.push_back(on_channel(step));
  const ExprId in_scope = build_.any(followed);
  if (build_.constant_value(in_scope) == 0) return build_.skip();

  const bool forbids = program_[trace.slot.process].kind == Process::Kind::notrace;
  const auto go = [&](std::uint32_t point) { return build_.assign(trace.control, build_.constant(point)); };
  const auto report = [&](ExprId unless, Position position, const char* message) {
    build_.at(position);
    return build_.check(unless, build_.site(SiteKind::trace, message));
  };
  const auto end = std::ranges::find_if(automaton.points, &Point::is_end);
  const StmtId give_up = go(end == automaton.points.end() ? 0 : end - automaton.points.begin());

  std::map<std::int64_t, StmtId> arms;
  for (std::uint32_t i = 1; i < automaton.resting; ++i) {
    const Point& point = automaton.points[i];
    StmtId arm = forbids
                     ? give_up
                     : report(build_.boolean(false), point.position, "the trace does not allow this event");
    ExprId other = build_.boolean(false);
    for (const StepId id : point.tiers.back()) {
      const Step& step = automaton.steps[id];
      if (step.dies) continue;
      const Statement* event = statement_at(trace, id);
      const bool jumps = event == nullptr || event->subject == none<ExpressionId>;
      const ExprId fits = jumps
                              ? build_.boolean(true)
                              : build_.all({on_channel(id), matches(trace, event->arguments, offer.values)});
      const bool completes = forbids && automaton.points[step.target].is_end;
      arm = build_.branch(fits,
                          build_.sequence({report(build_.negation(other), point.position,
                                                  "more than one option of the trace fits this event"),
                                           report(build_.boolean(!completes), step.position,
                                                  "the events of 'notrace' have all happened"),
                                           go(step.target)}),
                          arm);
      other = build_.any({other, fits});
    }
    arms[i] = arm;
  }
  return build_.branch(in_scope, build_.select(build_.load(trace.control), arms, build_.skip()),
                       build_.skip());
}

void Lowering::summarise() {
  std::map<std::string, std::uint64_t>& summary = model_.summary;
  for (const ProcessId id : program_.processes.ids()) {
    if (program_[id].kind != Process::Kind::proctype) continue;
    ++summary["proctypes"];
    summary["states"] += automata_[id].resting - 1;
    summary["transitions"] += automata_[id].steps.size();
  }
  for (const Leaf& leaf : program_.leaves)
    summary[leaf.channel ? "channels" : "variables"] += leaf.channel ? leaf.cells() : 1;
}

}  // namespace trawl::promela
