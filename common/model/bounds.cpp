#include "common/model/bounds.hpp"

#include <bit>

#include "common/model/arithmetic.hpp"

namespace trawl {
namespace {

/// For operators whose extremes lie at the corners of their operands' ranges.
Range corners(Op op, Range a, Range b) {
  if (!a.bounded() || !b.bounded()) return {};
  Range result{INT64_MAX, INT64_MIN};
  for (const std::int64_t x : {a.low, a.high}) {
    for (const std::int64_t y : {b.low, b.high}) {
      const auto value = apply(op, x, y);
      if (!value) return {};
      result = result.join({*value, *value});
    }
  }
  return result;
}

std::int64_t magnitude(Range range) { return std::max(-range.low, range.high); }

Range quotient_range(Range a, Range b) {
  if (!b.contains(0)) return corners(Op::divide, a, b);
  if (!a.bounded()) return {};
  return {a.low >= 0 && b.low >= 0 ? 0 : -magnitude(a), magnitude(a)};
}

Range remainder_range(Range a, Range b) {
  if (!b.bounded()) return a.join({0, 0});
  const std::int64_t most = std::max<std::int64_t>(magnitude(b) - 1, 0);
  return {std::clamp<std::int64_t>(a.low, -most, 0), std::clamp<std::int64_t>(a.high, 0, most)};
}

Range bitwise_range(Op op, Range a, Range b) {
  if (op == Op::bit_and && (a.low >= 0 || b.low >= 0)) {
    return {0, std::min(a.low >= 0 ? a.high : INT64_MAX, b.low >= 0 ? b.high : INT64_MAX)};
  }
  const Range both = a.join(b);
  if (!both.bounded()) return {};
  const int bits = std::bit_width(static_cast<std::uint64_t>(std::max(both.high, -(both.low + 1))));
  if (bits > 61) return {};
  return Range::of_bits(bits + (both.low < 0), both.low < 0);
}

}  // namespace

Range integer_range(const Model& model, const Expr& expr, const std::array<Range, 3>& operands) {
  const auto [a, b, c] = operands;
  switch (expr.op) {
    case Op::constant: return {expr.value, expr.value};
    case Op::load: return model.variables[expr.variable].range;
    case Op::negate: return corners(Op::subtract, {0, 0}, a);
    case Op::wrap_unsigned:
    case Op::wrap_signed: {
      if (expr.value > 62) {
        const bool fits = expr.value >= 64 && a.bounded() && (expr.op == Op::wrap_signed || a.low >= 0);
        return fits ? a : Range{};
      }
      const Range type = Range::of_bits(static_cast<int>(expr.value), expr.op == Op::wrap_signed);
      return type.contains(a) ? a : type;
    }
    case Op::add:
    case Op::subtract:
    case Op::multiply: return corners(expr.op, a, b);
    case Op::divide: return quotient_range(a, b);
    case Op::remainder: return remainder_range(a, b);
    case Op::shift_left:
    case Op::shift_right:
      return corners(
          expr.op, a,
          {std::clamp<std::int64_t>(b.low, 0, max_shift), std::clamp<std::int64_t>(b.high, 0, max_shift)});
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return bitwise_range(expr.op, a, b);
    case Op::conditional: return b.join(c);
    default: return {};
  }
}

const Bounds::Facts& Bounds::facts(ExprId id) {
  // Operands come before their users, so one pass in id order needs no recursion.
  while (known_.size() <= index_of(id)) known_.push_back(derive(model_->exprs[ExprId(known_.size())]));
  return known_[index_of(id)];
}

Bounds::Facts Bounds::derive(const Expr& expr) {
  Facts result;
  std::array<Range, 3> operands;
  for (std::size_t i = 0; i < operands.size() && expr.operands[i] != none<ExprId>; ++i) {
    const Facts& operand = known_[index_of(expr.operands[i])];
    operands[i] = operand.range;
    result.may_fault |= operand.may_fault;
    result.machine_sized &= operand.machine_sized;
  }
  if (expr.sort == Sort::integer) result.range = integer_range(*model_, expr, operands);
  if (expr.sort == Sort::boolean)
    result.range = expr.op == Op::constant ? Range{expr.value, expr.value} : Range{0, 1};
  result.machine_sized &= result.range.bounded() && expr.op != Op::exists && expr.op != Op::forall;
  switch (expr.op) {
    case Op::load: result.may_fault |= !within(expr.variable, expr.operands[0]); break;
    case Op::divide:
    case Op::remainder: result.may_fault |= operands[1].contains(0); break;
    case Op::shift_left:
    case Op::shift_right: result.may_fault |= !Range{0, max_shift}.contains(operands[1]); break;
    default: break;
  }
  return result;
}

}  // namespace trawl
