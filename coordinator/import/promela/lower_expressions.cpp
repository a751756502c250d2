#include <algorithm>

#include "coordinator/import/promela/lowering.hpp"

namespace trawl::promela {

using Kind = Expression::Kind;

ExprId Lowering::value(Instance& self, ExpressionId id) {
  const Expression& expression = program_[id];
  switch (expression.kind) {
    case Kind::constant: return build_.constant(expression.value);
    case Kind::variable: return read(self, self, expression);
    case Kind::binary: return arithmetic(self, expression);
    case Kind::all: return build_.all(lazy_values(self, expression));
    case Kind::any: return build_.any(lazy_values(self, expression));
    case Kind::conditional: {
      const std::vector<ExprId> parts = lazy_values(self, expression);
      return build_.conditional(parts[0], parts[1], parts[2]);
    }
    case Kind::length:
    case Kind::full:
    case Kind::poll: return channel_question(self, expression);
    case Kind::timeout: {
      if (self.slot.pid < max_processes && &self != &globals_) return build_.load(timeout_);
      std::vector<ExprId> moving;
      moving.reserve(processes_.size());
      for (auto& [slot, other] : processes_) moving.push_back(build_.all({provided(other), can_move(other)}));
      return build_.negation(build_.any(moving));
    }
    case Kind::pid: return build_.constant(self.slot.pid);
    case Kind::process_count: return process_count();
    case Kind::last: return build_.load(last_);
    case Kind::no_progress: return build_.negation(any_marked(&Marks::progress));
    case Kind::foreign: return embedded_value(self, expression);
    case Kind::formula: return connective(self, expression);
    default: return of_process(self, expression);
  }
}

std::vector<ExprId> Lowering::values(Instance& self, const std::vector<ExpressionId>& ids) {
  std::vector<ExprId> result;
  result.reserve(ids.size());
  for (const ExpressionId id : ids) result.push_back(value(self, id));
  return result;
}

// pan computes in C's int, on a processor that takes shift counts modulo 32.
ExprId Lowering::arithmetic(Instance& self, const Expression& expression) {
  const ExprId left = value(self, expression.operands[0]);
  ExprId right = value(self, expression.operands[1]);
  if (expression.op == Op::shift_left || expression.op == Op::shift_right)
    right = build_.wrap(right, 5, false);
  build_.at(expression.position);
  const ExprId exact = build_.binary(expression.op, left, right);
  return build_.sort(exact) == Sort::boolean ? exact : build_.wrap(exact, 32, true);
}

ExprId Lowering::connective(Instance& self, const Expression& expression) {
  std::vector<ExprId> parts = values(self, expression.operands);
  for (ExprId& part : parts) part = build_.convert(part, Sort::boolean);
  switch (expression.connective) {
    case Formula::Kind::negation: return build_.negation(parts[0]);
    case Formula::Kind::conjunction: return build_.all(parts);
    case Formula::Kind::disjunction: return build_.any(parts);
    case Formula::Kind::implication: return build_.any({build_.negation(parts[0]), parts[1]});
    case Formula::Kind::equivalence: return build_.binary(Op::equal, parts[0], parts[1]);
    default: model_.sources.fail(expression.position, "a temporal operator cannot be part of a value");
  }
}

// Unless `checked`, the cell may be out of range, and the access reports it.
ExprId Lowering::cell(Instance& self, const Expression& variable, bool checked) {
  if (variable.operands.empty()) return checked ? build_.constant(0) : none<ExprId>;
  const std::vector<std::uint32_t>& dimensions = program_[variable.leaf].dimensions;
  const std::vector<ExprId> indices = values(self, variable.operands);
  build_.at(variable.position);
  std::vector<ExprId> valid;
  ExprId flat = build_.constant(0);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (i > 0 || checked) valid.push_back(between(indices[i], 0, dimensions[i]));
    flat =
        build_.binary(Op::add, build_.binary(Op::multiply, flat, build_.constant(dimensions[i])), indices[i]);
  }
  const ExprId in_range = build_.all(valid);
  if (build_.constant_value(in_range) == 1) return flat;
  return build_.conditional(in_range, flat, faulty("array index out of range"));
}

// `holder` has the variable, unless it is global, and `self` evaluates the indices.
ExprId Lowering::read(Instance& holder, Instance& self, const Expression& variable) {
  const Leaf& leaf = program_[variable.leaf];
  Instance& owner = leaf.owner == none<ProcessId> ? globals_ : holder;
  if (leaf.is_fixed_channel()) {
    return plus(cell(self, variable, true), owner.slot.channels_below + leaf.first_channel + 1);
  }
  if (owner.constants.contains(variable.leaf)) return build_.constant(*owner.constants[variable.leaf]);
  const ExprId index = cell(self, variable, false);
  return build_.load(owner.variables.at(variable.leaf), index);
}

StmtId Lowering::store(Instance& self, ExpressionId target, ExprId stored) {
  const Expression& variable = program_[target];
  return variable.kind == Kind::variable ? store(self, self, variable, stored) : evaluated(stored);
}

StmtId Lowering::store(Instance& holder, Instance& self, const Expression& variable, ExprId stored) {
  const Leaf& leaf = program_[variable.leaf];
  const Instance& owner = leaf.owner == none<ProcessId> ? globals_ : holder;
  const ExprId index = cell(self, variable, false);
  return build_.assign(owner.variables.at(variable.leaf), index, truncate(stored, leaf.type));
}

// The answer of the live process with the given pid, else of the first of its proctype, else 0.
ExprId Lowering::of_process(Instance& self, const Expression& question) {
  const std::size_t pid_operand = question.kind == Kind::remote ? 1 : 0;
  const bool by_pid = question.operands.size() > pid_operand;
  const ExprId pid = by_pid ? value(self, question.operands[pid_operand]) : none<ExprId>;
  const bool is_test = question.kind == Kind::at_label || question.kind == Kind::enabled;
  const ExprId nobody = is_test ? build_.boolean(false) : build_.constant(0);

  ExprId answer = nobody;
  for (auto each = processes_.rbegin(); each != processes_.rend(); ++each) {
    auto& [slot, subject] = *each;
    if (question.process != none<ProcessId> && question.process != slot.process) continue;
    const ExprId named = by_pid ? equal(pid, slot.pid) : build_.boolean(true);
    if (build_.constant_value(named) == 0) continue;
    const ExprId given = about(subject, self, question);
    // A test of a process that is not running is false by itself.
    answer = is_test && answer == nobody
                 ? build_.all({named, given})
                 : build_.conditional(build_.all({named, is_running(subject)}), given, answer);
  }
  return answer;
}

ExprId Lowering::about(Instance& subject, Instance& self, const Expression& question) {
  switch (question.kind) {
    case Kind::remote: return read(subject, self, program_[question.operands[0]]);
    case Kind::priority: return build_.load(subject.priority);
    case Kind::at_label: {
      const auto point = subject.automaton->labels.find(question.label);
      if (point == subject.automaton->labels.end()) return build_.boolean(false);
      return build_.is_at(subject.machine, point->second);
    }
    case Kind::enabled: {
      build_.at(question.position);
      if (&subject == &self) return faulty("a process cannot ask whether it is enabled itself");
      return can_move(subject);
    }
    default: {
      const std::function<ExprId(std::uint32_t, std::uint32_t)> number = [&](std::uint32_t first,
                                                                             std::uint32_t count) {
        if (count == 1) return build_.constant(subject.automaton->points[first].number);
        const ExprId low = number(first, count / 2);
        const ExprId high = number(first + count / 2, count - count / 2);
        return build_.conditional(between(build_.load(subject.control), 0, first + count / 2), low, high);
      };
      return number(0, subject.automaton->resting);
    }
  }
}

ExprId Lowering::is_running(const Instance& instance) {
  return build_.negation(equal(build_.load(instance.control), 0));
}

ExprId Lowering::is_where(const Instance& instance, const std::function<ExprId(const Point&)>& condition) {
  std::vector<ExprId> cases;
  for (std::uint32_t i = 1; i < instance.automaton->resting; ++i) {
    const ExprId holds = condition(instance.automaton->points[i]);
    if (build_.constant_value(holds) != 0)
      cases.push_back(build_.all({equal(build_.load(instance.control), i), holds}));
  }
  return build_.any(cases);
}

ExprId Lowering::is_marked(const Instance& instance, bool Marks::*mark) {
  return is_where(instance, [&](const Point& point) { return build_.boolean(point.marks.*mark); });
}

ExprId Lowering::any_marked(bool Marks::*mark) {
  std::vector<ExprId> cases;
  cases.reserve(processes_.size());
  for (const auto& [slot, instance] : processes_) cases.push_back(is_marked(instance, mark));
  for (const Instance& trace : traces_) cases.push_back(is_marked(trace, mark));
  return build_.any(cases);
}

ExprId Lowering::process_count() {
  if (process_count_ != none<VarId>) return build_.load(process_count_);
  return build_.constant(static_cast<std::int64_t>(program_.active.size()));
}

ExprId Lowering::between(ExprId value, std::int64_t first, std::int64_t count) {
  if (count == 1) return equal(value, first);
  const ExprId not_below = build_.binary(Op::less_equal, build_.constant(first), value);
  return build_.all({not_below, build_.binary(Op::less, value, build_.constant(first + count))});
}

// An expression that reports `message`: a division by zero with a site of its own.
ExprId Lowering::faulty(const std::string& message) {
  const ExprId zero = build_.constant(0);
  return build_.rebuild(Expr{.op = Op::divide,
                             .operands = {zero, zero, none<ExprId>},
                             .site = build_.site(SiteKind::runtime, message)});
}

StmtId Lowering::fault(const std::string& message) {
  return build_.fault(build_.site(SiteKind::runtime, message));
}

// A value that nothing uses still reports its faults.
StmtId Lowering::evaluated(ExprId value) {
  return build_.bounds().may_fault(value) ? build_.branch(value, build_.skip(), build_.skip())
                                          : build_.skip();
}

}  // namespace trawl::promela
