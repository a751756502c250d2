#include "worker/native/expression_compiler.hpp"

#include <array>
#include <bit>

namespace trawl::native {
namespace {

constexpr std::array<x86::Gpq, 6> slots{x86::rsi, x86::rdi, x86::r8, x86::r9, x86::r10, x86::r11};
// Shared subexpressions are emitted at each use, so a small model could ask for any amount of code.
constexpr std::size_t max_code_bytes = std::size_t{128} << 20;

bool is_comparison(Op op) { return op >= Op::equal && op <= Op::less_equal; }

bool fills_unit(const x86::Mem& unit, int shift, const Field& field) {
  return shift == 0 && unit.size() * 8 == field.bits;
}

x86::Gp sized(const x86::Gpq& value, std::uint32_t bytes) {
  if (bytes == 1) return value.r8();
  if (bytes == 2) return value.r16();
  return bytes == 4 ? x86::Gp(value.r32()) : x86::Gp(value);
}

}  // namespace

std::optional<std::int32_t> ExpressionCompiler::immediate(ExprId id) const {
  const Expr& expr = model_.exprs[id];
  if (expr.op != Op::constant || !Range{INT32_MIN, INT32_MAX}.contains(expr.value)) return std::nullopt;
  return static_cast<std::int32_t>(expr.value);
}

void ExpressionCompiler::compare(const x86::Gpq& left, std::int64_t right) {
  if (Range{INT32_MIN, INT32_MAX}.contains(right)) {
    code_.cmp(left, right);
  } else {
    code_.mov(x86::rax, right);
    code_.cmp(left, x86::rax);
  }
}

void ExpressionCompiler::keep_bits(const x86::Gpq& value, unsigned bits, bool is_signed) {
  if (bits >= 64) return;
  if (!is_signed && bits < 32) {
    code_.and_(value.r32(), (1U << bits) - 1);
  } else if (is_signed && bits == 32) {
    code_.movsxd(value, value.r32());
  } else {
    code_.shl(value, 64 - bits);
    code_.emit(is_signed ? x86::Inst::kIdSar : x86::Inst::kIdShr, value, 64 - bits);
  }
}

ExpressionCompiler::Cell ExpressionCompiler::fixed_cell(VarId variable, std::uint32_t cell) const {
  const Field field = layout_.fields[variable];
  const auto at = static_cast<std::int32_t>(field.offset + cell * field.bits);
  if (at % 8 == 0 && field.bits >= 8 && std::has_single_bit(field.bits)) {
    return {x86::ptr(state, at / 8, field.bits / 8), 0, field};
  }
  if (at % 8 + field.bits <= 8) return {x86::byte_ptr(state, at / 8), at % 8, field};
  return {x86::qword_ptr(state, at / 64 * 8), at % 64, field};
}

std::optional<ExpressionCompiler::Cell> ExpressionCompiler::known_cell(VarId variable, ExprId index) {
  if (index == none<ExprId>) return fixed_cell(variable, 0);
  const auto constant = immediate(index);
  if (constant && bounds_.within(variable, index)) return fixed_cell(variable, *constant);
  return std::nullopt;
}

ExpressionCompiler::Cell ExpressionCompiler::indexed_cell(VarId variable, ExprId index,
                                                          const x86::Gpq& computed) {
  const std::uint32_t cells = model_.variables[variable].cells();
  if (!bounds_.within(variable, index)) {
    compare(computed, cells);
    code_.jae(unusual_);
  }
  const Field field = layout_.fields[variable];
  if (cells == 1 || field.bits == 0) return fixed_cell(variable, 0);
  const auto offset = static_cast<std::int32_t>(field.offset);
  const auto scale = static_cast<std::uint32_t>(std::countr_zero(field.bits));
  if (field.bits >= 8) return {x86::ptr(state, computed, scale - 3, offset / 8, field.bits / 8), 0, field};
  code_.lea(x86::rcx, x86::ptr(std::uint64_t{field.offset}, computed, scale));
  code_.mov(x86::rdx, x86::rcx);
  code_.shr(x86::rdx, 3);
  code_.and_(x86::ecx, 7);
  return {x86::byte_ptr(state, x86::rdx), -1, field};
}

void ExpressionCompiler::load(const Cell& cell, const x86::Gpq& target) {
  const auto& [unit, shift, field] = cell;
  if (field.bits == 0) {
    code_.xor_(target.r32(), target.r32());
    return;
  }
  const bool whole = fills_unit(unit, shift, field);
  if (whole && field.is_signed && unit.size() < 8) {
    code_.emit(unit.size() == 4 ? x86::Inst::kIdMovsxd : x86::Inst::kIdMovsx, target, unit);
  } else if (unit.size() < 4) {
    code_.movzx(target.r32(), unit);
  } else {
    code_.mov(sized(target, unit.size()), unit);
  }
  if (whole) return;
  if (shift < 0) code_.shr(target, x86::cl);
  if (shift > 0) code_.shr(target, shift);
  keep_bits(target, field.bits, field.is_signed);
}

void ExpressionCompiler::store(const Cell& cell, const x86::Gpq& value) {
  const auto& [unit, shift, field] = cell;
  if (field.bits == 0) return;
  if (fills_unit(unit, shift, field)) {
    code_.mov(unit, sized(value, unit.size()));
    return;
  }
  // Flips just the bits in which the old and the new value differ.
  load({unit, shift, {.bits = field.bits}}, x86::rax);
  code_.xor_(x86::rax, value);
  keep_bits(x86::rax, field.bits, false);
  if (shift < 0) code_.shl(x86::rax, x86::cl);
  if (shift > 0) code_.shl(x86::rax, shift);
  code_.xor_(unit, sized(x86::rax, unit.size()));
}

void ExpressionCompiler::store(const Cell& cell, std::int32_t value) {
  const auto& [unit, shift, field] = cell;
  if (field.bits == 0) return;
  if (unit.size() != 1 || shift < 0) {
    code_.mov(slots[0], value);
    store(cell, slots[0]);
  } else if (field.bits == 8) {
    code_.mov(unit, static_cast<std::int8_t>(value));
  } else {
    const unsigned mask = ((1U << field.bits) - 1) << shift;
    const unsigned set = static_cast<unsigned>(value) << shift & mask;
    if (set != mask) code_.and_(unit, static_cast<std::int8_t>(~mask));
    if (set != 0) code_.or_(unit, static_cast<std::int8_t>(set));
  }
}

x86::Gpq ExpressionCompiler::value(VarId scalar) {
  load(fixed_cell(scalar, 0), slots[0]);
  return slots[0];
}

void ExpressionCompiler::assign(VarId variable, ExprId index, ExprId value) {
  const auto known = known_cell(variable, index);
  if (const auto constant = immediate(value); known && constant) return store(*known, *constant);
  const x86::Gpq computed = evaluate(value, 0);
  store(known ? *known : indexed_cell(variable, index, evaluate(index, 1)), computed);
}

// The second operand of an operation whose first is in `slot`. When the slots run out it ends up in rcx.
x86::Gpq ExpressionCompiler::evaluate_second(ExprId id, unsigned slot) {
  if (slot + 1 < slots.size()) return evaluate(id, slot + 1);
  code_.push(slots[slot]);
  code_.mov(x86::rcx, evaluate(id, slot));
  code_.pop(slots[slot]);
  return x86::rcx;
}

x86::CondCode ExpressionCompiler::comparison(const Expr& expr, unsigned slot) {
  auto [left, right, unused] = expr.operands;
  x86::CondCode condition = expr.op == Op::equal       ? x86::CondCode::kE
                            : expr.op == Op::not_equal ? x86::CondCode::kNE
                            : expr.op == Op::less      ? x86::CondCode::kL
                                                       : x86::CondCode::kLE;
  if (immediate(left)) {
    std::swap(left, right);
    condition = x86::reverseCond(condition);
  }
  const x86::Gpq first = evaluate(left, slot);
  if (const auto constant = immediate(right)) {
    code_.cmp(first, *constant);
  } else {
    code_.cmp(first, evaluate_second(right, slot));
  }
  return condition;
}

void ExpressionCompiler::arithmetic(const Expr& expr, unsigned slot) {
  const asmjit::InstId instruction = expr.op == Op::add        ? x86::Inst::kIdAdd
                                     : expr.op == Op::subtract ? x86::Inst::kIdSub
                                     : expr.op == Op::multiply ? x86::Inst::kIdImul
                                     : expr.op == Op::bit_and  ? x86::Inst::kIdAnd
                                     : expr.op == Op::bit_or   ? x86::Inst::kIdOr
                                                               : x86::Inst::kIdXor;
  const x86::Gpq first = evaluate(expr.operands[0], slot);
  if (const auto constant = immediate(expr.operands[1])) {
    code_.emit(instruction, first, *constant);
  } else {
    code_.emit(instruction, first, evaluate_second(expr.operands[1], slot));
  }
}

void ExpressionCompiler::division(const Expr& expr, unsigned slot) {
  const Range dividend = bounds_.range(expr.operands[0]);
  const Range divisor = bounds_.range(expr.operands[1]);
  const x86::Gpq first = evaluate(expr.operands[0], slot);
  const auto constant = immediate(expr.operands[1]);
  if (constant > 0 && dividend.low >= 0 && std::has_single_bit(static_cast<unsigned>(*constant))) {
    if (expr.op == Op::divide) code_.shr(first, std::countr_zero(static_cast<unsigned>(*constant)));
    if (expr.op == Op::remainder) code_.and_(first, *constant - 1);
    return;
  }
  const x86::Gpq second = evaluate_second(expr.operands[1], slot);
  if (divisor.contains(0)) {
    code_.test(second, second);
    code_.jz(unusual_);
  }
  code_.mov(x86::rax, first);
  if (Range{0, UINT32_MAX}.contains(dividend.join(divisor))) {
    code_.xor_(x86::edx, x86::edx);
    code_.div(second.r32());
  } else {
    code_.cqo();
    code_.idiv(second);
  }
  code_.mov(first, expr.op == Op::divide ? x86::rax : x86::rdx);
}

void ExpressionCompiler::shift(const Expr& expr, unsigned slot) {
  const x86::Gpq first = evaluate(expr.operands[0], slot);
  code_.mov(x86::rcx, evaluate_second(expr.operands[1], slot));
  if (!Range{0, 63}.contains(bounds_.range(expr.operands[1]))) {
    code_.cmp(x86::rcx, 63);
    code_.ja(unusual_);
  }
  code_.emit(expr.op == Op::shift_left ? x86::Inst::kIdShl : x86::Inst::kIdSar, first, x86::cl);
}

x86::Gpq ExpressionCompiler::evaluate(ExprId id, unsigned slot) {
  if (!bounds_.machine_sized(id) || code_.offset() > max_code_bytes) throw NotNative{};
  const Expr& expr = model_.exprs[id];
  const x86::Gpq& result = slots[slot];
  const auto [first, second, third] = expr.operands;
  switch (expr.op) {
    case Op::constant: code_.mov(result, expr.value); break;
    case Op::load: {
      const auto known = known_cell(expr.variable, first);
      load(known ? *known : indexed_cell(expr.variable, first, evaluate(first, slot)), result);
      break;
    }
    case Op::surely: evaluate(first, slot); break;
    case Op::logical_not: code_.xor_(evaluate(first, slot), 1); break;
    case Op::negate: code_.neg(evaluate(first, slot)); break;
    case Op::wrap_unsigned:
    case Op::wrap_signed: keep_bits(evaluate(first, slot), expr.value, expr.op == Op::wrap_signed); break;
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: arithmetic(expr, slot); break;
    case Op::divide:
    case Op::remainder: division(expr, slot); break;
    case Op::shift_left:
    case Op::shift_right: shift(expr, slot); break;
    case Op::equal:
    case Op::not_equal:
    case Op::less:
    case Op::less_equal:
      code_.set(comparison(expr, slot), result.r8());
      code_.movzx(result.r32(), result.r8());
      break;
    case Op::logical_and:
    case Op::logical_or: {
      const Label done = code_.newLabel();
      code_.test(evaluate(first, slot), result);
      code_.j(expr.op == Op::logical_and ? x86::CondCode::kZ : x86::CondCode::kNZ, done);
      evaluate(second, slot);
      code_.bind(done);
      break;
    }
    case Op::conditional: {
      if (immediate(second) == 1 && immediate(third) == 0) return evaluate(first, slot);
      const Label otherwise = code_.newLabel();
      const Label done = code_.newLabel();
      jump_if(first, false, otherwise, slot);
      evaluate(second, slot);
      code_.jmp(done);
      code_.bind(otherwise);
      evaluate(third, slot);
      code_.bind(done);
      break;
    }
    default: throw NotNative{};
  }
  return result;
}

void ExpressionCompiler::jump_if(ExprId condition, bool sense, const Label& target, unsigned slot) {
  const Expr& expr = model_.exprs[condition];
  if (expr.op == Op::logical_not) return jump_if(expr.operands[0], !sense, target, slot);
  if (expr.op == Op::logical_and || expr.op == Op::logical_or) {
    const bool decisive = expr.op == Op::logical_or;
    const Label done = code_.newLabel();
    jump_if(expr.operands[0], decisive, sense == decisive ? target : done, slot);
    jump_if(expr.operands[1], sense, target, slot);
    code_.bind(done);
    return;
  }
  x86::CondCode holds = x86::CondCode::kNZ;
  if (is_comparison(expr.op)) {
    holds = comparison(expr, slot);
  } else {
    code_.test(evaluate(condition, slot), slots[slot]);
  }
  code_.j(sense ? holds : x86::negateCond(holds), target);
}

}  // namespace trawl::native
