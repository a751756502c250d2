#include <algorithm>
#include <utility>

#include "coordinator/import/promela/lowering.hpp"

namespace trawl::promela {
namespace {

using Kind = Statement::Kind;

/// The letter of each conversion in a format, in order.
std::string conversions(std::string_view format) {
  std::string letters;
  for (std::size_t at = format.find('%'); at != std::string_view::npos; at = format.find('%', at + 1)) {
    at = format.find_first_not_of("0123456789-+ #.l", at + 1);
    if (at == std::string_view::npos) break;
    if (format[at] != '%') letters += format[at];
  }
  return letters;
}

}  // namespace

Lowering::Move Lowering::move(Instance& self, StepId step) {
  if (const auto known = self.moves.find(step); known != self.moves.end()) return known->second;
  const Move result = new_move(self, step);
  return self.moves[step] = result;
}

Lowering::Move Lowering::new_move(Instance& self, StepId step) {
  if (self.automaton->steps[step].dies) return is_claim(self) ? always(after(self, step)) : death(self, step);
  const Statement* statement = statement_at(self, step);
  if (statement == nullptr) return always(after(self, step));
  if (statement->kind == Kind::send || statement->kind == Kind::receive) return communication(self, step);
  if (has_embedded(*statement)) return embedded_move(self, step);
  const ExprId guard = can_run(self, step);
  if (build_.constant_value(guard) == 0) return never();
  const StmtId fire = is_silent(self, step) ? build_.skip() : build_.fire(self.transitions[step]);
  return {guard, build_.sequence({fire, effect(self, *statement), after(self, step)})};
}

StmtId Lowering::effect(Instance& self, const Statement& statement) {
  switch (statement.kind) {
    case Kind::assign: return store(self, statement.subject, value(self, statement.arguments[0]));
    case Kind::run: return run_process(self, statement);
    case Kind::print: return print(self, statement);
    case Kind::set_priority: return set_priority(self, statement);
    case Kind::assertion: {
      const ExprId condition = value(self, statement.subject);
      build_.at(statement.position);
      return build_.check(
          condition, build_.site(is_claim(self) ? SiteKind::claim : SiteKind::assertion, statement.text));
    }
    default: return build_.skip();
  }
}

StmtId Lowering::print(Instance& self, const Statement& statement) {
  const std::string letters = conversions(statement.name);
  const std::vector<ExprId> shown = values(self, statement.arguments);
  Event event{.name = statement.name, .machine = self.machine};
  std::vector<StmtId> steps;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    const Expression& argument = program_[statement.arguments[i]];
    const bool is_variable = argument.kind == Expression::Kind::variable;
    const EnumId names = mtype_names_[is_variable ? program_[argument.leaf].type.mtype : argument.mtype];
    event.enumerations.push_back(i < letters.size() && letters[i] == 'e' ? names : none<EnumId>);
    steps.push_back(evaluated(shown[i]));
  }
  std::vector<ExprId> numbers;
  numbers.reserve(shown.size());
  for (const ExprId each : shown) numbers.push_back(build_.convert(each, Sort::integer));
  steps.push_back(build_.observe(model_.events.add(std::move(event)), std::move(numbers)));
  return build_.sequence(steps);
}

// An `else` counts as able to run, and a rendezvous receive does not.
ExprId Lowering::can_run(Instance& self, StepId step) {
  if (self.automaton->steps[step].dies) return equal(process_count(), self.slot.pid + 1);
  const Statement* statement = statement_at(self, step);
  if (statement == nullptr) return build_.boolean(true);
  if (statement->kind == Kind::foreign) return embedded_can_run(self, *statement);
  if (statement->kind == Kind::condition)
    return build_.convert(value(self, statement->subject), Sort::boolean);
  if (statement->kind != Kind::send && statement->kind != Kind::receive) return build_.boolean(true);
  if (port_of(statement->subject, statement->kind == Kind::send) != none<LeafId>) return build_.boolean(true);
  const Channel& subject = channel(self, statement->subject);
  build_.at(statement->position);
  return for_targets(subject, [&](const Channel::Target& target) {
    const ChannelType& type = *target.queue->type;
    if (statement->kind == Kind::send) {
      return type.capacity == 0 ? has_partner(self, offer(self, *statement, type)) : has_room(target);
    }
    return type.capacity == 0 ? build_.boolean(false)
                              : has_message(self, target, statement->arguments, statement->by_content);
  });
}

ExprId Lowering::can_move(Instance& self) {
  if (self.can_move != none<ExprId>) return self.can_move;
  if (std::exchange(self.asked_if_it_can_move, true)) {
    model_.sources.fail(program_[self.slot.process].position,
                        "whether this process is enabled depends on whether it is enabled");
  }
  return self.can_move = is_where(self, [&](const Point& point) {
           std::vector<ExprId> steps;
           for (const StepId step : point.steps()) steps.push_back(can_run(self, step));
           return build_.any(steps);
         });
}

ExprId Lowering::provided(Instance& self) {
  const ExpressionId clause = program_[self.slot.process].provided;
  return clause == none<ExpressionId> ? build_.boolean(true) : value(self, clause);
}

const Statement* Lowering::statement_at(const Instance& self, StepId step) const {
  const StatementId id = self.automaton->steps[step].statement;
  return id == none<StatementId> ? nullptr : &program_[id];
}

bool Lowering::is_silent(const Instance& self, StepId step) const {
  const Statement* statement = statement_at(self, step);
  if (statement == nullptr) return !self.automaton->steps[step].dies;
  return statement->text.empty() || (statement->kind == Kind::foreign && !statement->written);
}

bool Lowering::is_claim(const Instance& self) const {
  return program_[self.slot.process].kind == Process::Kind::claim;
}

}  // namespace trawl::promela
