#include "coordinator/import/lsc/lower_expression.hpp"

namespace trawl::lsc {

ExprId lower(Builder& builder, const Expression& expression, const Leaves& leaves) {
  switch (expression.kind) {
    case Expression::Kind::constant:
      return builder.convert(builder.constant(expression.value), expression.sort);
    case Expression::Kind::fraction: return builder.number(expression.digits, expression.sort);
    case Expression::Kind::operation: break;
    default: return leaves(expression);
  }
  const ExprId left = lower(builder, expression.operands[0], leaves);
  if (expression.operands.size() == 1) return builder.unary(expression.op, left);
  const ExprId right = lower(builder, expression.operands[1], leaves);
  builder.at(expression.position);
  return builder.binary(expression.op, left, right);
}

}  // namespace trawl::lsc
