#include "worker/eval/expressions.hpp"

#include <algorithm>

namespace trawl {
namespace {

// Quick evaluation recurses, and takes a shared operand once for each use.
constexpr std::uint32_t max_quick_depth = 64;
constexpr std::uint32_t max_quick_size = 20'000;

}  // namespace

Expressions::Expressions(const Model& model, const CellMap& map, Terms& terms, Store& store)
    : model_(model), terms_(terms), store_(store) {
  std::vector<std::uint32_t> depths;
  std::vector<std::uint32_t> sizes;
  nodes_.reserve(model.exprs.size());
  for (const Expr& expr : model.exprs) {
    std::uint32_t depth = 0;
    std::uint32_t size = 1;
    for (const ExprId operand : expr.operands) {
      if (operand == none<ExprId>) continue;
      depth = std::max(depth, depths[index_of(operand)] + 1);
      size = std::min(size + sizes[index_of(operand)], max_quick_size);
    }
    depths.push_back(depth);
    sizes.push_back(size);
    nodes_.push_back(compile(expr, map));
    if (depth >= max_quick_depth || size >= max_quick_size) nodes_.back().form = Form::hard;
  }
}

Expressions::Node Expressions::compile(const Expr& expr, const CellMap& map) {
  Node node{
      .op = expr.op, .sort = expr.sort, .operands = expr.operands, .constant = literals_.integer(expr.value)};
  if (expr.operands[0] != none<ExprId> && expr.op != Op::conditional) {
    node.sort = model_.exprs[expr.operands[0]].sort;
  }
  if (expr.variable != none<VarId>) {
    node.first = map.first[expr.variable];
    node.count = model_.variables[expr.variable].cells();
  }
  switch (expr.op) {
    case Op::literal: {
      const std::string& spelling = model_.literals[expr.value];
      node.constant = expr.sort == Sort::text ? literals_.text(spelling) : literals_.number(spelling);
      [[fallthrough]];
    }
    case Op::constant: node.form = node.constant.is_small() ? Form::constant : Form::literal; break;
    case Op::load: {
      node.form = expr.operands[0] == none<ExprId> ? Form::cell : Form::element;
      if (node.form == Form::cell) break;
      const Expr& index = model_.exprs[expr.operands[0]];
      if (index.op != Op::constant || index.value < 0 || index.value >= node.count) break;
      node.form = Form::cell;
      node.first += index.value;
      break;
    }
    case Op::equal: node.form = Form::equal; break;
    case Op::not_equal: node.form = Form::not_equal; break;
    case Op::less: node.form = Form::less; break;
    case Op::less_equal: node.form = Form::less_equal; break;
    case Op::logical_not: node.form = Form::logical_not; break;
    case Op::logical_and: node.form = Form::logical_and; break;
    case Op::logical_or: node.form = Form::logical_or; break;
    case Op::conditional: node.form = Form::conditional; break;
    case Op::exists:
    case Op::forall: break;
    default: node.form = Form::strict;
  }
  return node;
}

Value Expressions::import(Value literal) {
  if (literal.is_small()) return literal;
  const Term& term = literal.term();
  if (term.kind != TermKind::ratio) return terms_.intern(term.kind, term.sort, term.parts());
  return terms_.intern(term.kind, term.sort, std::array{import(term[0]), import(term[1])});
}

Value Expressions::compute(const Node& node) {
  if (node.form == Form::hard) return undecided;
  if (node.form == Form::literal) return import(node.constant);
  const Value a = quickly(node.operands[0]);
  const auto comparison = [&](auto relation) {
    const Value b = quickly(node.operands[1]);
    return a.is_small() && b.is_small() ? Value::boolean(relation(a.as_small(), b.as_small()))
                                        : strict(node, a, b);
  };
  switch (node.form) {
    case Form::element: {
      const bool within = a.is_small() && static_cast<std::uint64_t>(a.as_small()) < node.count;
      return within ? store_.cells[node.first + a.as_small()] : undecided;
    }
    case Form::equal: return comparison(std::equal_to());
    case Form::not_equal: return comparison(std::not_equal_to());
    case Form::less: return comparison(std::less());
    case Form::less_equal: return comparison(std::less_equal());
    case Form::logical_not: return a.is_small() ? Value::boolean(a.is_false()) : strict(node, a, Value());
    case Form::logical_and: return a.is_false() ? a : a.is_true() ? quickly(node.operands[1]) : lazy(node, a);
    case Form::logical_or: return a.is_true() ? a : a.is_false() ? quickly(node.operands[1]) : lazy(node, a);
    case Form::conditional: return a.is_small() ? quickly(node.operands[a.is_true() ? 1 : 2]) : lazy(node, a);
    default: return strict(node, a, second_operand(node));
  }
}

// Operands that are decided fault for no values, so it does no harm to take them all.
Value Expressions::lazy(const Node& node, Value first) {
  if (first == undecided) return undecided;
  const Value second = quickly(node.operands[1]);
  if (second == undecided) return undecided;
  if (node.op == Op::logical_and) return terms_.both(first, second);
  if (node.op == Op::logical_or) return terms_.either(first, second);
  const Value third = quickly(node.operands[2]);
  return third == undecided ? undecided : terms_.conditional(first, second, third, node.sort);
}

Value Expressions::strict(const Node& node, Value a, Value b) {
  if (a == undecided || b == undecided || !refuses(node.op, b).is_false()) return undecided;
  const Value result = terms_.apply(node.op, node.sort, a, b);
  return is_oversized(result) ? undecided : result;
}

Value Expressions::refuses(Op op, Value operand) {
  if (op == Op::divide || op == Op::remainder) return terms_.equal(operand, Value(), Sort::rational);
  if (op == Op::shift_left || op == Op::shift_right) return outside(operand, max_shift + 1);
  return Value::boolean(false);
}

Value Expressions::outside(Value index, std::uint32_t count) {
  const Value below = terms_.compare(TermKind::less, index, Value());
  return terms_.either(below, terms_.compare(TermKind::greater_equal, index, Value::small(count)));
}

Value Expressions::holds(ExprId condition) {
  if (const Value value = quickly(condition); value != undecided) return value;
  Evaluated result = fully(condition);
  for (const Fault& fault : result.faults) {
    if (fault.site == oversized_value) store_.leave_open("a value grew too large");
    result.value = terms_.both(result.value, terms_.negation(fault.condition));
  }
  return result.value;
}

}  // namespace trawl
