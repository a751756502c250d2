#include "coordinator/import/promela/program.hpp"

#include <algorithm>
#include <numeric>

#include "common/model/arithmetic.hpp"

namespace trawl::promela {

using Kind = Expression::Kind;

std::uint32_t Leaf::cells() const {
  return std::accumulate(dimensions.begin(), dimensions.end(), 1U, std::multiplies());
}

bool Program::contains(ExpressionId id, const Test& test) const {
  if (id == none<ExpressionId>) return false;
  return test(expressions[id]) || std::ranges::any_of(expressions[id].operands, [&](ExpressionId part) {
           return contains(part, test);
         });
}

bool Program::reads(const Statement& statement, const Test& test) const {
  const auto whole = [&](ExpressionId id) { return contains(id, test); };
  const auto indices = [&](ExpressionId id) {
    return id != none<ExpressionId> && std::ranges::any_of(expressions[id].operands, whole);
  };
  if (statement.kind == Statement::Kind::receive) {
    return whole(statement.subject) || std::ranges::any_of(statement.arguments, indices);
  }
  const bool stores = statement.kind == Statement::Kind::assign || statement.kind == Statement::Kind::run;
  return (stores ? indices(statement.subject) : whole(statement.subject)) ||
         std::ranges::any_of(statement.arguments, whole);
}

bool Program::reads(ProcessId process, const Test& test) const {
  return contains(processes[process].provided, test) ||
         std::ranges::any_of(statements,
                             [&](const Statement& s) { return s.owner == process && reads(s, test); });
}

std::vector<ExpressionId> Program::targets(const Statement& statement) const {
  std::vector<ExpressionId> stored;
  if (statement.kind == Statement::Kind::receive) stored = statement.arguments;
  if (statement.kind == Statement::Kind::assign || statement.kind == Statement::Kind::run) {
    stored = {statement.subject};
  }
  std::erase_if(stored, [&](ExpressionId id) {
    return id == none<ExpressionId> || expressions[id].kind != Kind::variable;
  });
  return stored;
}

bool Program::uses(Kind kind) const { return std::ranges::count(expressions, kind, &Expression::kind) > 0; }

std::int32_t truncated(std::int64_t value, Scalar type) {
  return static_cast<std::int32_t>(
      *apply(type.is_signed ? Op::wrap_signed : Op::wrap_unsigned, value, type.bits));
}

Constant evaluate(const Program& program, ExpressionId id,
                  const std::function<Constant(const Expression&)>& known) {
  const Expression& expression = program[id];
  const auto operand = [&](std::size_t i) { return evaluate(program, expression.operands[i], known); };
  switch (expression.kind) {
    case Kind::constant: return expression.value;
    case Kind::binary: {
      const Constant left = operand(0);
      const Constant right = operand(1);
      if (!left || !right) return std::nullopt;
      const bool shifts = expression.op == Op::shift_left || expression.op == Op::shift_right;
      const auto exact = apply(expression.op, *left, shifts ? *right & 31 : *right);
      return exact ? Constant(static_cast<std::int32_t>(*exact)) : std::nullopt;
    }
    case Kind::all:
    case Kind::any: {
      const bool decisive = expression.kind == Kind::any;
      for (std::size_t i = 0; i < expression.operands.size(); ++i) {
        const Constant value = operand(i);
        if (!value) return std::nullopt;
        if ((*value != 0) == decisive) return decisive;
      }
      return !decisive;
    }
    case Kind::conditional: {
      const Constant condition = operand(0);
      return condition ? operand(*condition != 0 ? 1 : 2) : std::nullopt;
    }
    default: return known(expression);
  }
}

}  // namespace trawl::promela
