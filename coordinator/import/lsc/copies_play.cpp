#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/lsc/copies.hpp"
#include "coordinator/import/lsc/cut_marks.hpp"

namespace trawl::lsc {
namespace {

using Kind = Element::Kind;

/// How a number, or a truth with false below true, may change as time passes.
struct Drift {
  bool rises = false;
  bool falls = false;
};

Drift drift_of(const Expression& value) {
  if (value.kind != Expression::Kind::operation) return {value.kind == Expression::Kind::time, false};
  const Drift a = drift_of(value.operands[0]);
  if (value.op == Op::logical_not) return {a.falls, a.rises};
  const Drift b = drift_of(value.operands[1]);
  const bool moves = a.rises || a.falls || b.rises || b.falls;
  switch (value.op) {
    case Op::add:
    case Op::logical_and:
    case Op::logical_or: return {a.rises || b.rises, a.falls || b.falls};
    case Op::subtract: return {a.rises || b.falls, a.falls || b.rises};
    case Op::less:
    case Op::less_equal: return {a.falls || b.rises, a.rises || b.falls};
    default: return {moves, moves};
  }
}

/// The locals that appear nowhere but in `block`.
std::set<std::size_t> private_locals(const Chart& chart, const Block& block) {
  std::set<std::size_t> inside;
  std::set<std::size_t> outside;
  for (std::size_t id = 0; id < chart.elements.size(); ++id) {
    const Element& element = chart.elements[id];
    std::vector<const Expression*> roots{&element.value, &element.target};
    for (const Expression& argument : element.arrow.arguments) roots.push_back(&argument);
    for (const Expression* root : roots) {
      for (const Expression* local : root->parts(Expression::Kind::local))
        (block.first <= id && id <= block.last ? inside : outside).insert(local->id);
    }
  }
  std::erase_if(inside, [&](std::size_t local) { return outside.contains(local); });
  return inside;
}

}  // namespace

// Waiting holds up every chart, so play-out must be free to put other events first.
bool Copies::waits(std::size_t element) const {
  const Element& condition = chart_.elements[element];
  return stage_.setup.plays && condition.kind == Kind::condition && condition.hot &&
         drift_of(condition.value).rises;
}

bool Copies::playable(std::size_t element) const {
  const Element& event = chart_.elements[element];
  if (!stage_.setup.plays || !chart_.demands(element)) return false;
  return event.kind == Kind::message ? !stage_.charts.messages[event.arrow.message].input : waits(element);
}

StmtId Copies::settle() {
  if (settle_ != none<StmtId>) return settle_;
  b_.at(chart_.position);
  const StmtId evaluation = slots_.sweep([&](const Slots::Turns& turns) {
    StmtId body = turns.next;
    for (std::size_t id = chart_.elements.size(); id-- > 0;) {
      const Element& element = chart_.elements[id];
      std::vector<const Expression*> roots{&element.value};
      for (const Expression& argument : element.arrow.arguments) roots.push_back(&argument);
      StmtId action =
          element.kind == Kind::message || waits(id) ? body : b_.sequence({evaluate(id), turns.again});
      for (const Expression* root : roots) {
        for (const Expression* test : root->parts(Expression::Kind::member))
          action = slots_.split(sets_[test->id], stage_.zones.set(b_, test->instances), turns, action);
      }
      if (action != body) body = b_.branch(enabled(id), action, body);
    }
    return body;
  });
  std::vector<VarId> keys = sets_;
  keys.insert(keys.end(), locations_.begin(), locations_.end());
  if (stage_.setup.concrete) keys.insert(keys.end(), values_.begin(), values_.end());
  const RoutineId routine = b_.routine("settle " + chart_.name);
  const StmtId body = b_.sequence({evaluation, slots_.sort(keys), summarise()});
  b_.model().routines[routine].body = body;
  return settle_ = b_.call(routine);
}

StmtId Copies::summarise() {
  if (!chart_.universal) return b_.skip();
  std::vector<ExprId> moves;
  for (std::size_t id = 0; id < chart_.elements.size(); ++id) {
    if (playable(id)) moves.push_back(enabled(id));
  }
  const auto raise = [&](VarId flag, ExprId reason) {
    return b_.branch(reason, b_.assign(flag, b_.boolean(true)), b_.skip());
  };
  return b_.sequence({b_.assign(can_play_, b_.boolean(false)), b_.assign(some_hot_, b_.boolean(false)),
                      slots_.each(b_.sequence({raise(can_play_, b_.any(moves)), raise(some_hot_, hot())}))});
}

StmtId Copies::evaluate(std::size_t element) {
  const Element& step = chart_.elements[element];
  const StmtId onward = move(step.lifelines, step.next);
  switch (step.kind) {
    case Kind::condition: return decide(element);
    case Kind::assignment: return b_.sequence({fire(step, step.text), store(step), onward});
    case Kind::test:
      return b_.branch(
          value(step.value), b_.sequence({fire(step, step.text), onward}),
          b_.sequence({fire(step, step.text + " (no)", false), move(step.lifelines, step.otherwise)}));
    default: return close(element);
  }
}

StmtId Copies::decide(std::size_t condition) {
  const Element& step = chart_.elements[condition];
  const ExprId holds = value(step.value);
  const StmtId onward = b_.sequence({fire(step, step.text), move(step.lifelines, step.next)});
  if (!step.hot)
    return b_.branch(holds, onward, b_.sequence({fire(step, step.text + " (no)", false), leave(step.block)}));
  const StmtId violation = violate(condition, step.position, "the hot condition " + step.text + " is false");
  const bool timed = !step.value.parts(Expression::Kind::time).empty();
  const StmtId attempt =
      b_.sequence({onward, waits(condition) ? stage_.tick() : b_.skip(), b_.assume(holds)});
  if (timed && stage_.setup.picks_times) return b_.or_else(attempt, violation);
  if (!waits(condition)) return b_.branch(holds, onward, violation);
  return b_.add({.kind = StmtKind::prefer, .id = 1, .children = {attempt, violation}});
}

StmtId Copies::in_range(ExprId value, const Type& type, const Expression& written) {
  if (!type.range.bounded()) return b_.skip();
  b_.at(written.position);
  const std::string message =
      fmt::format("{} is not in {}..{}", written.text, type.range.low, type.range.high);
  return b_.branch(stage_.within(value, type), b_.skip(), b_.fault(b_.site(SiteKind::runtime, message)));
}

StmtId Copies::store(const Element& assignment) {
  const ExprId result = value(assignment.value);
  const std::size_t id = assignment.target.id;
  if (assignment.target.kind == Expression::Kind::local) return bind(id, result);
  return b_.sequence({in_range(result, stage_.charts.variables[id].type, assignment.value),
                      b_.assign(stage_.globals[id], result)});
}

StmtId Copies::close(std::size_t join) {
  if (join + 1 == chart_.elements.size()) {
    if (chart_.universal) return slots_.remove();
    const std::string label = std::string(happened_mark) + chart_.name;
    const StmtId tell =
        b_.fire(b_.model().transitions.add({.label = label, .position = chart_.position, .written = false}));
    return b_.sequence({tell, b_.assign(happened_, b_.boolean(true)), slots_.remove()});
  }
  const Element& step = chart_.elements[join];
  std::vector<StmtId> steps{move(step.lifelines, step.next)};
  if (const Block& block = chart_.blocks[step.block]; block.kind == Block::Kind::loop) {
    for (const std::size_t local : private_locals(chart_, block))
      steps.insert(steps.end(),
                   {slots_.put(values_[local], b_.constant(0)), slots_.put(bound_[local], b_.constant(0))});
  }
  return b_.sequence(steps);
}

StmtId Copies::load_event(std::size_t element) {
  const Arrow& arrow = chart_.elements[element].arrow;
  const Stage::Registers& registers = stage_.registers[arrow.message];
  std::vector<StmtId> steps;
  for (std::size_t dimension = 0; dimension < arrow.instances.size(); ++dimension) {
    const auto [index, number] = arrow.instances[dimension];
    steps.push_back(b_.assign(registers.sets[dimension], index == absent
                                                             ? stage_.zones.set(b_, Instances::only(number))
                                                             : slots_.get(sets_[index])));
  }
  for (std::size_t place = 0; place < arrow.arguments.size(); ++place) {
    const auto carried = carried_.find({element, place});
    const ExprId given =
        carried != carried_.end() ? slots_.get(carried->second) : value(arrow.arguments[place]);
    if (chart_.elements[element].phase != Phase::receive)
      steps.push_back(
          in_range(given, stage_.charts.messages[arrow.message].parameters[place], arrow.arguments[place]));
    steps.push_back(b_.assign(registers.arguments[place], given));
  }
  return b_.sequence(steps);
}

StmtId Copies::play(const Performer& perform) {
  std::vector<StmtId> moves;
  for (std::size_t id = 0; id < chart_.elements.size(); ++id) {
    if (!playable(id)) continue;
    const Element& element = chart_.elements[id];
    const StmtId guard = b_.assume(enabled(id));
    moves.push_back(waits(id) ? b_.sequence({guard, decide(id), settle()})
                              : b_.sequence({guard, fire(element, event_text(element)), stage_.tick(),
                                             load_event(id), perform(element)}));
  }
  return moves.empty() ? b_.fail() : b_.sequence({b_.assume(can_play()), slots_.any(b_.choice(moves))});
}

}  // namespace trawl::lsc
