#include <fmt/core.h>

#include <utility>

#include "coordinator/export/operator_sign.hpp"
#include "coordinator/export/xlia/writer.hpp"

namespace trawl::xlia {
namespace {

std::string power_of_two(std::int64_t bits) {
  return bits <= 62 ? std::to_string(std::int64_t{1} << bits) : fmt::format("(1 << {})", bits);
}

}  // namespace

const char* type_name(Sort sort) {
  constexpr const char* names[] = {"bool", "int", "rational", "string"};
  return names[index_of(sort)];
}

std::string Writer::expression(ExprId id) {
  const Expr& expr = model_->exprs[id];
  const auto [a, b, c] = expr.operands;
  spend(1);
  switch (expr.op) {
    case Op::constant:
      if (expr.sort == Sort::boolean) return expr.value != 0 ? "true" : "false";
      return std::to_string(expr.value);
    case Op::literal: return literal(expr);
    case Op::load: return cell(expr.variable, a);
    case Op::logical_not: return "!" + operand(a);
    case Op::negate: return "-" + operand(a);
    case Op::wrap_unsigned:
    case Op::wrap_signed: return wrapped(expr);
    case Op::to_rational: return expression(a);
    case Op::truncate: return fmt::format("ctor< int >({})", expression(a));
    case Op::surely: lacks("a test, inside an expression, of whether a value is known");
    case Op::exists:
    case Op::forall: return quantified(expr);
    default: break;
  }
  std::string left = operand(a);
  const std::string right = operand(b);
  if (expr.op == Op::conditional) return fmt::format("{} ? {} : {}", left, right, operand(c));
  // Conversions to rational are left out everywhere else, since only division tells the difference.
  if (expr.op == Op::divide && expr.sort == Sort::rational) left = fmt::format("ctor< rational >({})", left);
  return fmt::format("{} {} {}", left, operator_sign(expr.op), right);
}

std::string Writer::operand(ExprId id) {
  const Expr& expr = model_->exprs[id];
  if (expr.op == Op::to_rational) return operand(expr.operands[0]);
  std::string text = expression(id);
  return expr.op <= Op::load && text[0] != '-' ? text : "(" + text + ")";
}

std::string Writer::literal(const Expr& expr) {
  const std::string& spelt = model_->literals[expr.value];
  spend(spelt.size());
  if (expr.sort != Sort::text) return spelt;
  std::string text = "\"";
  for (const char c : spelt) {
    if (c == '"' || c == '\\') text += '\\';
    const auto byte = static_cast<unsigned char>(c);
    text += byte < ' ' ? fmt::format("\\{:03o}", byte) : std::string(1, c);
  }
  return text + '"';
}

std::string Writer::wrapped(const Expr& expr) {
  const std::string value = operand(expr.operands[0]);
  const std::string modulus = power_of_two(expr.value);
  if (expr.op == Op::wrap_unsigned) return fmt::format("({0} % {1} + {1}) % {1}", value, modulus);
  return fmt::format("(({0} + {2}) % {1} + {1}) % {1} - {2}", value, modulus, power_of_two(expr.value - 1));
}

std::string Writer::quantified(const Expr& expr) {
  const Variable& bound = model_->variables[expr.variable];
  const std::string name = unique(bound.name);
  bound_[expr.variable] = name;
  std::string body = expression(expr.operands[0]);
  bound_.erase(expr.variable);
  const bool exists = expr.op == Op::exists;
  if (bound.sort == Sort::integer && bound.range != Range{}) {
    body = fmt::format("{} {} ({})", within(name, bound.range), exists ? "&&" : "=>", body);
  }
  return fmt::format("{}< {} : {} >({})", exists ? "exists" : "forall", name, type_name(bound.sort), body);
}

std::string Writer::cell(VarId id, ExprId index) {
  if (const auto bound = bound_.find(id); bound != bound_.end()) return bound->second;
  std::string name = variable(id);
  if (model_->variables[id].dimensions.empty()) return name;
  return fmt::format("{}[{}]", name, index == none<ExprId> ? "0" : expression(index));
}

std::string Writer::arguments(const std::vector<ExprId>& values) {
  std::vector<std::string> texts;
  texts.reserve(values.size());
  for (const ExprId value : values) texts.push_back(expression(value));
  return listed(texts);
}

std::string within(const std::string& value, Range range) {
  return (range.low == INT64_MIN ? "" : fmt::format("{} <= ", range.low)) + value +
         (range.high == INT64_MAX ? "" : fmt::format(" <= {}", range.high));
}

}  // namespace trawl::xlia
