#pragma once

#include <cassert>

#include "common/model/expression.hpp"

namespace trawl {

/// A binary operator, as C and xLIA write it.
inline const char* operator_sign(Op op) {
  switch (op) {
    case Op::add: return "+";
    case Op::subtract: return "-";
    case Op::multiply: return "*";
    case Op::divide: return "/";
    case Op::remainder: return "%";
    case Op::shift_left: return "<<";
    case Op::shift_right: return ">>";
    case Op::bit_and: return "&";
    case Op::bit_or: return "|";
    case Op::bit_xor: return "^";
    case Op::equal: return "==";
    case Op::not_equal: return "!=";
    case Op::less: return "<";
    case Op::less_equal: return "<=";
    case Op::logical_and: return "&&";
    default: assert(op == Op::logical_or); return "||";
  }
}

}  // namespace trawl
