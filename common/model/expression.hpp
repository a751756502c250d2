#pragma once

#include <array>
#include <cstdint>

#include "common/model/ids.hpp"

namespace trawl {

enum class Sort : std::uint8_t { boolean, integer, rational, text };

/// Arithmetic is that of mathematics: nothing overflows, and a language that wraps says so with `wrap`.
/// Operands have the sorts that their operator needs; the Builder inserts the conversions.
enum class Op : std::uint8_t {
  constant,  ///< `value`; a boolean is 0 or 1.
  literal,   ///< `Model::literals[value]`: a text, or a decimal number such as "-15/2" of any size.
  load,      ///< Cell `operands[0]` of `variable`, or its only cell. An index out of range faults at `site`.
  logical_not,
  negate,
  wrap_unsigned,  ///< Modulo 2^`value`.
  wrap_signed,    ///< Two's complement in `value` bits.
  to_rational,
  truncate,  ///< Rational to integer, towards zero.
  surely,    ///< True if the operand folds to true; never symbolic.
  add,       ///< Also joins texts.
  subtract,
  multiply,
  divide,       ///< Integers round towards zero, rationals are exact. Zero faults at `site`.
  remainder,    ///< Has the sign of the dividend. Zero faults at `site`.
  shift_left,   ///< Times 2^n. A count outside 0..`max_shift` faults at `site`.
  shift_right,  ///< Rounds down. Faults likewise.
  bit_and,      ///< Bit operators work on two's complement of unlimited width.
  bit_or,
  bit_xor,
  equal,
  not_equal,
  less,
  less_equal,
  logical_and,  ///< Lazy: the second operand faults only where the first is true.
  logical_or,   ///< Lazy.
  conditional,  ///< Lazy: `operands[0] ? operands[1] : operands[2]`.
  exists,       ///< Binds the scratch scalar `variable` in `operands[0]`.
  forall,
};

inline constexpr std::int64_t max_shift = 4096;

/// Expressions have no effects and may be shared. Operands always have lower ids than their user.
struct Expr {
  Op op = Op::constant;
  Sort sort = Sort::integer;
  std::array<ExprId, 3> operands{none<ExprId>, none<ExprId>, none<ExprId>};
  VarId variable = none<VarId>;
  SiteId site = none<SiteId>;
  std::int64_t value = 0;
};

}  // namespace trawl
