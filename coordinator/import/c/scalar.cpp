#include "coordinator/import/c/scalar.hpp"

namespace trawl::c {

Scalar Scalar::of(const Type& type, std::uint32_t bit_field) {
  const auto width =
      static_cast<std::uint32_t>(bit_field > 0 ? bit_field : std::clamp<std::uint64_t>(type.size, 1, 8) * 8);
  switch (type.kind) {
    case Type::Kind::boolean: return {Kind::boolean, width, false};
    case Type::Kind::handle: return {Kind::handle, width, false};
    case Type::Kind::integer: return {Kind::integer, width, type.is_signed};
    case Type::Kind::unmodelled: return {Kind::integer, width, true};
    default: return pointer();
  }
}

int Scalar::bits() const {
  switch (kind) {
    case Kind::boolean: return 1;
    case Kind::pointer: return 48;
    case Kind::handle: return std::min(static_cast<int>(width), 62);
    default: return static_cast<int>(width);
  }
}

Range Scalar::range() const {
  if (bits() <= 62) return Range::of_bits(bits(), is_signed);
  return is_signed ? Range{} : Range{0, INT64_MAX};
}

bool Scalar::holds_all_of(Scalar other) const {
  return is_signed == other.is_signed ? bits() >= other.bits() : is_signed && bits() > other.bits();
}

ExprId wrapped(Builder& builder, ExprId value, Scalar type) {
  if (type.kind == Scalar::Kind::boolean) return builder.convert(value, Sort::boolean);
  const Range range = builder.bounds().range(value);
  if (type.bits() == 64 && range.bounded() && type.range().contains(range)) return value;
  return builder.wrap(value, type.bits(), type.is_signed);
}

StmtId assignment(Builder& builder, VarId variable, ExprId index, ExprId value) {
  value = builder.convert(value, Sort::integer);
  const Expr top = builder.model().exprs[value];
  const auto store = [&](ExprId part) { return builder.assign(variable, index, part); };
  const auto [first, second, third] = top.operands;
  if (top.op == Op::conditional && builder.constant_value(second) && builder.constant_value(third)) {
    return builder.branch(first, store(second), store(third));
  }
  if ((top.op != Op::wrap_signed && top.op != Op::wrap_unsigned) || top.value > 32) return store(value);
  const Expr sum = builder.model().exprs[first];
  if (sum.op != Op::add && sum.op != Op::subtract) return store(value);
  if (top.op == Op::wrap_unsigned && !builder.constant_value(sum.operands[1])) return store(value);
  const Range type = Range::of_bits(static_cast<int>(top.value), top.op == Op::wrap_signed);
  const std::int64_t period = type.high - type.low + 1;
  if (!Range{type.low - period, type.high + period}.contains(builder.bounds().range(first)))
    return store(value);
  const auto shifted = [&](std::int64_t by) {
    return store(builder.binary(Op::add, first, builder.constant(by)));
  };
  const ExprId over = builder.binary(Op::less, builder.constant(type.high), first);
  const ExprId under = builder.binary(Op::less, first, builder.constant(type.low));
  return builder.branch(over, shifted(-period), builder.branch(under, shifted(period), store(first)));
}

StmtId unknown(Builder& builder, VarId variable, ExprId index, Scalar type) {
  if (type.bits() == 1 && !type.is_signed) {
    return builder.choice({builder.assign(variable, index, builder.constant(0)),
                           builder.assign(variable, index, builder.constant(1))});
  }
  std::vector<StmtId> parts{builder.fresh(variable, index)};
  if (!type.range().bounded()) {
    // A range cannot say where 64 bits end.
    const ExprId cell = builder.load(variable, index);
    const ExprId low = builder.number(type.is_signed ? "-9223372036854775808" : "0", Sort::integer);
    const ExprId high =
        builder.number(type.is_signed ? "9223372036854775807" : "18446744073709551615", Sort::integer);
    parts.push_back(builder.assume(builder.binary(Op::less_equal, low, cell)));
    parts.push_back(builder.assume(builder.binary(Op::less_equal, cell, high)));
  }
  return builder.sequence(parts);
}

}  // namespace trawl::c
