#pragma once

#include <cstdint>
#include <optional>

#include "common/model/expression.hpp"

namespace trawl {

/// A strict unary or binary operator on small integers and booleans; for a wrap, `b` is the number of bits.
/// Empty where the operator faults or the result needs more than 64 bits.
inline std::optional<std::int64_t> apply(Op op, std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  const auto unless = [&](bool overflow) { return overflow ? std::nullopt : std::optional(result); };
  const auto raised = [&] { return static_cast<std::uint64_t>(a) << (64 - b); };
  switch (op) {
    case Op::logical_not: return a == 0;
    case Op::surely: return a;
    case Op::negate: return unless(__builtin_sub_overflow(0, a, &result));
    case Op::wrap_unsigned: return b < 64 ? std::optional<std::int64_t>(raised() >> (64 - b)) : std::nullopt;
    case Op::wrap_signed: return b < 64 ? static_cast<std::int64_t>(raised()) >> (64 - b) : a;
    case Op::add: return unless(__builtin_add_overflow(a, b, &result));
    case Op::subtract: return unless(__builtin_sub_overflow(a, b, &result));
    case Op::multiply: return unless(__builtin_mul_overflow(a, b, &result));
    case Op::divide: return b == 0 || a == INT64_MIN ? std::nullopt : std::optional(a / b);
    case Op::remainder: return b == 0 || a == INT64_MIN ? std::nullopt : std::optional(a % b);
    case Op::shift_left:
      return unless(b < 0 || b > 62 || __builtin_mul_overflow(a, std::int64_t{1} << b, &result));
    case Op::shift_right:
      return b < 0 || b > max_shift ? std::nullopt : std::optional(a >> (b < 63 ? b : 63));
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::equal: return a == b;
    case Op::not_equal: return a != b;
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    default: return std::nullopt;
  }
}

}  // namespace trawl
