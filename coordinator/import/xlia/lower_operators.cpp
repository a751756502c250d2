#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "coordinator/import/xlia/code.hpp"

namespace trawl::xlia {
namespace {

struct Arithmetic {
  std::string_view spelling;
  Op op;
  /// `Sort::rational` is any number.
  Sort operands;
  /// It also applies to two of these.
  Sort also = operands;
};

constexpr Arithmetic operators[] = {
    {"+", Op::add, Sort::rational, Sort::text}, {"-", Op::subtract, Sort::rational},
    {"*", Op::multiply, Sort::rational},        {"/", Op::divide, Sort::rational},
    {"%", Op::remainder, Sort::integer},        {"<<", Op::shift_left, Sort::integer},
    {">>", Op::shift_right, Sort::integer},     {"&", Op::bit_and, Sort::integer},
    {"|", Op::bit_or, Sort::integer},           {"^", Op::bit_xor, Sort::integer},
    {"xor", Op::not_equal, Sort::boolean},      {"<->", Op::equal, Sort::boolean},
    {"&&", Op::logical_and, Sort::boolean},     {"||", Op::logical_or, Sort::boolean},
};

bool is_comparison(const std::string& op) {
  return op == "==" || op == "!=" || op == "<" || op == "<=" || op == ">" || op == ">=" || op == "in";
}

[[noreturn]] void misplaced(const Emitter& out, const std::string& op, Position position) {
  out.refuse(position, fmt::format("the temporal operator '{}' cannot stand here", op));
}

}  // namespace

Value Code::unary(const Expression& expression) {
  const Expression& operand = expression.operands[0];
  const std::string& op = expression.text;
  if (op == "!") return storage_->scalar(out_->negation(condition(operand)));
  if (op != "+" && op != "-" && op != "~") misplaced(*out_, op, expression.position);
  const ExprId number = checked(value(operand), op == "~" ? Sort::integer : Sort::rational, operand.position);
  if (op == "+") return storage_->scalar(number);
  const ExprId negated = out_->unary(Op::negate, number);
  return storage_->scalar(op == "~" ? out_->plus(negated, -1) : negated);
}

Value Code::chain(const Expression& expression) {
  const std::string& op = expression.names[0].text;
  if (op == "&&" || op == "||" || op == "=>" || op == "->") return storage_->scalar(logical(expression));
  if (is_comparison(op)) return storage_->scalar(comparisons(expression));
  Value result = value(expression.operands[0]);
  for (std::size_t i = 0; i < expression.names.size(); ++i) {
    result = arithmetic(expression.names[i], result, value(expression.operands[i + 1]));
  }
  return result;
}

// An operand that needs statements runs them only where the earlier ones leave the result open.
ExprId Code::logical(const Expression& expression) {
  const std::string& op = expression.names[0].text;
  const bool conjunction = op == "&&";
  const auto joined = [&](const std::vector<ExprId>& parts) {
    return conjunction ? out_->all(parts) : out_->any(parts);
  };
  std::vector<ExprId> parts;
  for (const Expression& operand : expression.operands) {
    ExprId part = none<ExprId>;
    const StmtId before = out_->capture([&] { part = condition(operand); });
    if (!conjunction && op != "||" && &operand != &expression.operands.back()) part = out_->negation(part);
    if (parts.empty() || out_->is_skip(before)) {
      out_->emit(before);
      parts.push_back(part);
      continue;
    }
    const VarId result = out_->scratch("condition", Sort::boolean);
    const ExprId open = conjunction ? joined(parts) : out_->negation(joined(parts));
    const StmtId go_on = out_->sequence({before, out_->assign(result, part)});
    out_->emit(out_->branch(open, go_on, out_->set(result, !conjunction)));
    parts = {out_->load(result)};
  }
  return joined(parts);
}

ExprId Code::comparisons(const Expression& expression) {
  const std::vector<Expression>& operands = expression.operands;
  // A literal on the left takes its enumeration from the right.
  const bool literal_first =
      operands[0].kind == Expression::Kind::name && scope().find(Space::data, operands[0].text) == nullptr;
  Value left;
  Value right;
  if (literal_first) right = value(operands[1]);
  left = value(operands[0], right.type);
  std::vector<ExprId> parts;
  for (std::size_t i = 1; i < operands.size(); ++i) {
    if (i > 1 || !literal_first) right = value(operands[i], left.type);
    parts.push_back(compare(expression.names[i - 1], left, right));
    left = right;
  }
  return out_->all(parts);
}

ExprId Code::compare(const Name& op, const Value& left, const Value& right) {
  out_->locate(op.position);
  if (op.text == "in") return storage_->contains(right, left);
  if (op.text == "==") return storage_->equal(left, right);
  if (op.text == "!=") return out_->negation(storage_->equal(left, right));
  ExprId a = checked(left, Sort::rational, op.position);
  ExprId b = checked(right, Sort::rational, op.position);
  if (op.text[0] == '>') std::swap(a, b);
  return out_->binary(op.text.ends_with('=') ? Op::less_equal : Op::less, a, b);
}

Value Code::arithmetic(const Name& op, const Value& left, const Value& right) {
  const auto* found = std::ranges::find(operators, std::string_view(op.text), &Arithmetic::spelling);
  if (found == std::end(operators)) misplaced(*out_, op.text, op.position);
  out_->locate(op.position);
  const Sort sort = left.is_scalar() && left.type->sort == found->also ? found->also : found->operands;
  const ExprId a = checked(left, sort, op.position);
  return storage_->scalar(out_->binary(found->op, a, checked(right, sort, op.position)));
}

}  // namespace trawl::xlia
