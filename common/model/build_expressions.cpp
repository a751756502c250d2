#include <utility>

#include "common/model/arithmetic.hpp"
#include "common/model/builder.hpp"

namespace trawl {
namespace {

constexpr ExprId absent = none<ExprId>;

bool compares(Op op) {
  return op == Op::equal || op == Op::not_equal || op == Op::less || op == Op::less_equal;
}

/// The truth of a comparison, where the ranges alone settle it.
std::optional<bool> settled(Op op, Range a, Range b) {
  if (!a.bounded() || !b.bounded()) return std::nullopt;
  if (op == Op::equal || op == Op::not_equal) {
    return a.high < b.low || b.high < a.low ? std::optional(op == Op::not_equal) : std::nullopt;
  }
  if (apply(op, a.high, b.low) == 1) return true;
  if (apply(op, a.low, b.high) == 0) return false;
  return std::nullopt;
}

}  // namespace

std::size_t Builder::ExprHash::operator()(const Expr& expr) const {
  auto hash = static_cast<std::size_t>(expr.value);
  for (const std::uint32_t part :
       {index_of(expr.op), index_of(expr.operands[0]), index_of(expr.operands[1]), index_of(expr.operands[2]),
        index_of(expr.variable), index_of(expr.site)}) {
    hash = hash * 0x9E3779B97F4A7C15 + part;
  }
  return hash;
}

bool Builder::ExprHash::operator()(const Expr& a, const Expr& b) const {
  return std::tie(a.op, a.sort, a.operands, a.variable, a.site, a.value) ==
         std::tie(b.op, b.sort, b.operands, b.variable, b.site, b.value);
}

ExprId Builder::intern(const Expr& expr) {
  const auto [entry, added] = exprs_.try_emplace(expr, ExprId{model_->exprs.size()});
  if (added) model_->exprs.add(expr);
  return entry->second;
}

std::optional<std::int64_t> Builder::constant_value(ExprId id) const {
  const Expr& expr = model_->exprs[id];
  return expr.op == Op::constant ? std::optional(expr.value) : std::nullopt;
}

ExprId Builder::constant(std::int64_t value) { return intern({.value = value}); }

ExprId Builder::boolean(bool value) { return intern({.sort = Sort::boolean, .value = value}); }

ExprId Builder::literal(std::string spelling, Sort sort) {
  const auto [entry, added] = literals_.try_emplace(spelling, model_->literals.size());
  if (added) model_->literals.push_back(std::move(spelling));
  return intern({.op = Op::literal, .sort = sort, .value = entry->second});
}

ExprId Builder::number(std::string digits, Sort sort) {
  if (sort == Sort::integer && digits.size() <= 18) return constant(std::stoll(digits));
  return literal(std::move(digits), sort);
}

ExprId Builder::text(std::string value) { return literal(std::move(value), Sort::text); }

ExprId Builder::load(VarId variable, ExprId index) {
  if (index != absent) index = convert(index, Sort::integer);
  return intern({.op = Op::load,
                 .sort = model_->variables[variable].sort,
                 .operands = {index, absent, absent},
                 .variable = variable,
                 .site = index_site(variable, index)});
}

ExprId Builder::convert(ExprId operand, Sort wanted) {
  const Sort given = sort(operand);
  if (given == wanted) return operand;
  assert(given != Sort::text && wanted != Sort::text);
  if (wanted == Sort::boolean) return binary(Op::not_equal, operand, constant(0));
  if (given == Sort::boolean) return convert(conditional(operand, constant(1), constant(0)), wanted);
  const Op op = wanted == Sort::rational ? Op::to_rational : Op::truncate;
  return intern({.op = op, .sort = wanted, .operands = {operand, absent, absent}});
}

ExprId Builder::unary(Op op, ExprId operand) {
  if (op == Op::to_rational) return convert(operand, Sort::rational);
  if (op == Op::truncate) return convert(operand, Sort::integer);
  operand = convert(operand, op == Op::negate ? std::max(sort(operand), Sort::integer) : Sort::boolean);
  const Expr inner = model_->exprs[operand];
  if (inner.op == Op::constant) {
    if (const auto value = apply(op, inner.value, 0)) return intern({.sort = inner.sort, .value = *value});
  }
  if (op == Op::logical_not) {
    if (inner.op == Op::logical_not) return inner.operands[0];
    if (inner.op == Op::equal) return binary(Op::not_equal, inner.operands[0], inner.operands[1]);
    if (inner.op == Op::not_equal) return binary(Op::equal, inner.operands[0], inner.operands[1]);
  }
  return intern({.op = op, .sort = inner.sort, .operands = {operand, absent, absent}});
}

ExprId Builder::logical(Op op, ExprId left, ExprId right) {
  left = convert(left, Sort::boolean);
  right = convert(right, Sort::boolean);
  const std::int64_t decisive = op == Op::logical_or;
  if (const auto value = constant_value(left)) return *value == decisive ? left : right;
  if (const auto value = constant_value(right)) {
    if (*value != decisive) return left;
    if (!bounds_.may_fault(left)) return right;
  }
  if (left == right) return left;
  return intern({.op = op, .sort = Sort::boolean, .operands = {left, right, absent}});
}

std::optional<ExprId> Builder::simplified(Op op, ExprId left, ExprId right) {
  const auto a = constant_value(left);
  const auto b = constant_value(right);
  if (a && b) {
    if (const auto value = apply(op, *a, *b)) return compares(op) ? boolean(*value != 0) : constant(*value);
  }
  if (b == 0 && (op == Op::add || op == Op::subtract || op == Op::bit_or)) return left;
  if (b == 1 && (op == Op::multiply || op == Op::divide)) return left;
  if ((a == 0 && op == Op::add) || (a == 1 && op == Op::multiply)) return right;
  if (compares(op) && !bounds_.may_fault(left) && !bounds_.may_fault(right)) {
    if (const auto truth = settled(op, bounds_.range(left), bounds_.range(right))) return boolean(*truth);
  }
  // A boolean that was made an integer and is now tested again.
  const Expr inner = model_->exprs[left];
  if ((op == Op::equal || op == Op::not_equal) && b && Range{0, 1}.contains(*b) &&
      inner.op == Op::conditional && constant_value(inner.operands[1]) == 1 &&
      constant_value(inner.operands[2]) == 0) {
    return (op == Op::equal) == (b == 1) ? inner.operands[0] : negation(inner.operands[0]);
  }
  return std::nullopt;
}

ExprId Builder::binary(Op op, ExprId left, ExprId right) {
  if (op == Op::logical_and || op == Op::logical_or) return logical(op, left, right);
  Sort common = std::max(sort(left), sort(right));
  if (op != Op::equal && op != Op::not_equal) common = std::max(common, Sort::integer);
  if (op >= Op::remainder && op <= Op::bit_xor) common = Sort::integer;
  left = convert(left, common);
  right = convert(right, common);
  if (const auto simpler = simplified(op, left, right)) return *simpler;

  Expr expr{.op = op, .sort = compares(op) ? Sort::boolean : common, .operands = {left, right, absent}};
  const Range second = bounds_.range(right);
  if ((op == Op::divide || op == Op::remainder) && second.contains(0)) {
    expr.site = runtime_site("division by zero");
  } else if ((op == Op::shift_left || op == Op::shift_right) && !Range{0, max_shift}.contains(second)) {
    expr.site = runtime_site("shift count out of range");
  }
  return intern(expr);
}

ExprId Builder::conditional(ExprId condition, ExprId then, ExprId otherwise) {
  condition = convert(condition, Sort::boolean);
  const Sort common = std::max(sort(then), sort(otherwise));
  then = convert(then, common);
  otherwise = convert(otherwise, common);
  if (const auto value = constant_value(condition)) return *value != 0 ? then : otherwise;
  if (then == otherwise && !bounds_.may_fault(condition)) return then;
  return intern({.op = Op::conditional, .sort = common, .operands = {condition, then, otherwise}});
}

ExprId Builder::wrap(ExprId operand, int bits, bool is_signed) {
  operand = convert(operand, Sort::integer);
  const Op op = is_signed ? Op::wrap_signed : Op::wrap_unsigned;
  if (bits <= 62 && Range::of_bits(bits, is_signed).contains(bounds_.range(operand))) return operand;
  const Expr inner = model_->exprs[operand];
  if (inner.op == Op::constant) {
    if (const auto value = apply(op, inner.value, bits)) return constant(*value);
  }
  if ((inner.op == Op::wrap_signed || inner.op == Op::wrap_unsigned) && inner.value >= bits) {
    return wrap(inner.operands[0], bits, is_signed);
  }
  return intern({.op = op, .operands = {operand, absent, absent}, .value = bits});
}

ExprId Builder::quantified(Op op, VarId bound, ExprId body) {
  body = convert(body, Sort::boolean);
  return intern({.op = op, .sort = Sort::boolean, .operands = {body, absent, absent}, .variable = bound});
}

// A balanced tree keeps long lists shallow for the code that recurses over expressions.
ExprId Builder::balanced(Op op, const std::vector<ExprId>& operands, std::size_t begin, std::size_t end) {
  if (begin == end) return boolean(op == Op::logical_and);
  if (begin + 1 == end) return convert(operands[begin], Sort::boolean);
  const std::size_t middle = (begin + end) / 2;
  const ExprId left = balanced(op, operands, begin, middle);
  return logical(op, left, balanced(op, operands, middle, end));
}

ExprId Builder::all(const std::vector<ExprId>& operands) {
  return balanced(Op::logical_and, operands, 0, operands.size());
}

ExprId Builder::any(const std::vector<ExprId>& operands) {
  return balanced(Op::logical_or, operands, 0, operands.size());
}

ExprId Builder::is_at(MachineId machine, std::uint32_t location) {
  const ExprId control = load(model_->machines[machine].control);
  return binary(Op::equal, control, constant(location));
}

ExprId Builder::rebuild(const Expr& original) {
  const Expr expr = original;  // It may be a row of the table that grows below.
  const auto [a, b, c] = expr.operands;
  kept_site_ = expr.site;
  ExprId result = absent;
  if (expr.op == Op::constant || expr.op == Op::literal) {
    result = intern(expr);
  } else if (expr.op == Op::load) {
    result = load(expr.variable, a);
  } else if (expr.op == Op::wrap_signed || expr.op == Op::wrap_unsigned) {
    result = wrap(a, static_cast<int>(expr.value), expr.op == Op::wrap_signed);
  } else if (expr.op == Op::exists || expr.op == Op::forall) {
    result = quantified(expr.op, expr.variable, a);
  } else if (expr.op == Op::conditional) {
    result = conditional(a, b, c);
  } else {
    result = b == absent ? unary(expr.op, a) : binary(expr.op, a, b);
  }
  kept_site_ = none<SiteId>;
  return result;
}

}  // namespace trawl
