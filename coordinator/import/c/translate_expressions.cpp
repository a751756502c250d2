// Scalar values, with C's conversions.
#include <algorithm>

#include "coordinator/import/c/translator.hpp"

namespace trawl::c {
namespace {

using Kind = Expression::Kind;

constexpr Scalar int_type;

Scalar promoted(Scalar type) {
  return type.bits() < 32 ? int_type
                          : Scalar{.width = type.width <= 32 ? 32U : 64U, .is_signed = type.is_signed};
}

Scalar common_type(Scalar a, Scalar b) {
  a = promoted(a);
  b = promoted(b);
  if (a.width != b.width) return a.width > b.width ? a : b;
  return a.is_signed ? b : a;
}

bool is_shift(const std::string& op) { return op == "<<" || op == ">>"; }

}  // namespace

Scalar Translator::scalar(ExpressionId id) const {
  const Expression& it = program_[id];
  const Type& type = program_[it.type];
  if (it.kind == Kind::unmodelled) refuse(it.position, it.text);
  if (type.kind == Type::Kind::unmodelled || type.kind == Type::Kind::record ||
      type.kind == Type::Kind::nothing) {
    const bool varies = type.size == 0 && type.kind == Type::Kind::unmodelled;
    refuse(it.position, varies ? "a variable-length array" : "a value of type '" + type.name + '\'');
  }
  return Scalar::of(type);
}

ExprId Translator::number(std::int64_t bits, Scalar type) {
  if (bits < 0 && !type.is_signed && type.bits() == 64) {
    return build_.number(std::to_string(static_cast<std::uint64_t>(bits)), Sort::integer);
  }
  return type.bits() == 64 ? build_.constant(bits) : wrapped(build_, build_.constant(bits), type);
}

ExprId Translator::converted(ExprId value, Scalar from, Scalar to) {
  const Evaluation result = memory_.converted(value, from, to);
  if (!observing_) out_.emit(result.effects);
  if (const auto known = build_.constant_value(value); known && to.kind == Scalar::Kind::integer)
    return number(*known, to);
  // Only a pointer that is held as one can be made to dangle.
  const bool fleeting = to.kind == Scalar::Kind::pointer && !build_.is_skip(result.effects) && !observing_;
  return fleeting ? kept(result.value, to) : result.value;
}

ExprId Translator::value_as(ExpressionId id, Scalar type) {
  const Scalar given = scalar(id);
  return converted(value(id), given, type);
}

ExprId Translator::value(ExpressionId id) {
  const Expression& it = program_[id];
  const Scalar type = scalar(id);
  const Type::Kind kind = program_[it.type].kind;
  if (it.kind == Kind::function) return build_.constant(address::functions + index_of(it.function));
  if (kind == Type::Kind::array) return memory_.address_of(place(id, false));
  if (kind == Type::Kind::function) return value(it.operands.at(0));
  switch (it.kind) {
    case Kind::number: return number(it.value, type);
    case Kind::address:
      if (program_.type_of(it.operands[0]).kind == Type::Kind::function) return value(it.operands[0]);
      return memory_.address_of(place(it.operands[0], settings_.strict_subscripts));
    case Kind::cast: return cast(it, id);
    case Kind::unary: return unary(it, type);
    case Kind::binary: return binary(it, id);
    case Kind::assign:
    case Kind::prefix:
    case Kind::postfix: return update(it, true);
    case Kind::conditional:
      return chosen(
          value(it.operands[0]), type, [&] { return value_as(it.operands[1], type); },
          [&] { return value_as(it.operands[2], type); });
    case Kind::call: return call(id, true);
    case Kind::block: {
      run_block(it.statement);
      const std::vector<ObjectId> ended = survey_.ended_by(it.statement);
      ExprId result = value_as(it.operands.at(0), type);
      if (!ended.empty()) result = kept(result, type, true);
      release(ended);
      return result;
    }
    case Kind::list: return it.operands.empty() ? build_.constant(0) : value_as(it.operands[0], type);
    default: return read(place(id));
  }
}

ExprId Translator::cast(const Expression& it, ExpressionId id) {
  const ExpressionId bare = program_.uncast(id);
  if (program_[bare].kind == Kind::call && program_[it.type].kind == Type::Kind::pointer &&
      program_.type_of(bare).kind == Type::Kind::pointer) {
    TypeId use = it.type;
    for (ExpressionId at = id; at != bare; at = program_[at].operands[0]) {
      if (program_.type_of(at).kind != Type::Kind::pointer) return value_as(it.operands[0], scalar(id));
      if (program_[program_.type_of(at).target].size > 0) use = program_[at].type;
    }
    return call(bare, true, use);
  }
  return value_as(it.operands[0], scalar(id));
}

void Translator::discard(ExpressionId id) {
  const Expression& it = program_[id];
  const Type& type = program_[it.type];
  if (it.kind == Kind::cast) return discard(it.operands[0]);
  if (it.kind == Kind::call) {
    call(id, false);
  } else if (it.kind == Kind::block) {
    run_block(it.statement);
    if (!it.operands.empty()) discard(it.operands[0]);
    release(survey_.ended_by(it.statement));
  } else if (it.kind == Kind::binary && it.text == ",") {
    discard(it.operands[0]);
    discard(it.operands[1]);
  } else if (it.kind == Kind::conditional) {
    either(it.operands[0], [&](std::size_t arm) { discard(it.operands[arm]); });
  } else if (type.kind == Type::Kind::record || type.kind == Type::Kind::array ||
             it.kind == Kind::unmodelled) {
    if (it.kind != Kind::string) place(id);
  } else if (it.kind == Kind::assign || it.kind == Kind::prefix || it.kind == Kind::postfix) {
    update(it, false);
  } else if (it.kind != Kind::object || it.has_effects) {
    const ExprId result = value(id);
    if (build_.bounds().may_fault(result)) kept(result, scalar(id));
  }
}

ExprId Translator::unary(const Expression& it, Scalar type) {
  if (it.text == "!") return build_.negation(value(it.operands[0]));
  const ExprId operand = value_as(it.operands[0], type);
  if (it.text == "+") return operand;
  const ExprId result = build_.binary(Op::subtract, build_.constant(it.text == "~" ? -1 : 0), operand);
  return it.text == "~" && type.is_signed ? result : wrapped(build_, result, type);
}

ExprId Translator::compared(const std::string& op, ExprId left, ExprId right) {
  if (op == "==" || op == "!=") return build_.binary(op == "==" ? Op::equal : Op::not_equal, left, right);
  if (op == "<" || op == "<=") return build_.binary(op == "<" ? Op::less : Op::less_equal, left, right);
  if (op == ">" || op == ">=") return compared(op == ">" ? "<" : "<=", /*left=*/right, /*right=*/left);
  return none<ExprId>;
}

ExprId Translator::arithmetic(const std::string& op, ExprId left, ExprId right, Scalar type) {
  static const std::map<std::string, Op> operators{
      {"+", Op::add},         {"-", Op::subtract},    {"*", Op::multiply}, {"/", Op::divide},
      {"%", Op::remainder},   {"&", Op::bit_and},     {"|", Op::bit_or},   {"^", Op::bit_xor},
      {"<<", Op::shift_left}, {">>", Op::shift_right}};
  const Op chosen_op = operators.at(op);
  if (is_shift(op) && !observing_) {
    require(build_.all({build_.binary(Op::less_equal, build_.constant(0), right),
                        build_.binary(Op::less, right, build_.constant(type.bits()))}),
            SiteKind::runtime, "shift count out of range");
    right = build_.wrap(right, 6, false);
  }
  if ((op == "/" || op == "%") && !observing_) require(right, SiteKind::runtime, "division by zero");
  if (op == "+" || op == "-") {
    // One wrap at the end of a sum gives the same.
    for (ExprId* operand : {&left, &right}) {
      const Expr& inner = build_.model().exprs[*operand];
      const bool wraps =
          (inner.op == Op::wrap_signed || inner.op == Op::wrap_unsigned) && inner.value == type.bits();
      if (wraps && Range::of_bits(48, true).contains(build_.bounds().range(inner.operands[0])))
        *operand = inner.operands[0];
    }
  }
  const ExprId result = build_.binary(chosen_op, left, right);
  const bool may_overflow = chosen_op <= Op::multiply || op == "<<" ||
                            (op == "/" && type.is_signed && build_.bounds().range(right).contains(-1));
  return may_overflow ? wrapped(build_, result, type) : result;
}

ExprId Translator::moved(ExprId pointer, TypeId type, ExprId steps, bool backwards) {
  const Type& target = program_[program_[type].target];
  if (target.size == 0 && target.kind == Type::Kind::unmodelled)
    refuse({}, "a pointer to a variable-length array");
  const auto size = static_cast<std::int64_t>(std::max<std::uint64_t>(target.size, 1));
  return memory_.advanced(pointer,
                          build_.binary(Op::multiply, steps, build_.constant(backwards ? -size : size)));
}

ExprId Translator::binary(const Expression& it, ExpressionId id) {
  const ExpressionId first = it.operands[0];
  const ExpressionId second = it.operands[1];
  if (it.text == ",") {
    discard(first);
    return value(second);
  }
  ExprId left = value(first);
  if (it.text == "&&" || it.text == "||") {
    const std::function<ExprId()> rest = [&] { return build_.convert(value(second), Sort::boolean); };
    const std::function<ExprId()> settled = [&] { return build_.boolean(it.text == "||"); };
    return it.text == "&&" ? chosen(left, int_type, rest, settled) : chosen(left, int_type, settled, rest);
  }
  if (program_[second].has_effects) left = kept(left, scalar(first));
  const ExprId right = value(second);
  if (const ExprId truth = compared(it.text, left, right); truth != none<ExprId>) return truth;
  const bool left_points = scalar(first).kind == Scalar::Kind::pointer;
  const bool right_points = scalar(second).kind == Scalar::Kind::pointer;
  if (left_points && right_points) {
    const auto size = static_cast<std::int64_t>(program_[program_.type_of(first).target].size);
    return build_.binary(Op::divide, build_.binary(Op::subtract, left, right),
                         build_.constant(std::max<std::int64_t>(size, 1)));
  }
  if (left_points) return moved(left, it.type, right, it.text == "-");
  if (right_points) return moved(right, it.type, left, false);
  return arithmetic(it.text, left, right, scalar(id));
}

ExprId Translator::updated(ExprId old, const Place& place, const std::string& op, ExprId operand,
                           Scalar type) {
  if (place.scalar.kind == Scalar::Kind::pointer) return moved(old, place.type, operand, op == "-");
  const Scalar common = is_shift(op) ? promoted(place.scalar) : common_type(place.scalar, type);
  old = converted(old, place.scalar, common);
  if (!is_shift(op)) operand = converted(operand, type, common);
  return converted(arithmetic(op, old, operand, common), common, place.scalar);
}

ExprId Translator::update(const Expression& it, bool wanted) {
  scalar(it.operands[0]);
  const bool counts = it.kind != Kind::assign;
  const Scalar type = counts ? int_type : scalar(it.operands[1]);
  ExprId operand = counts ? build_.constant(1) : value(it.operands[1]);
  if (program_[it.operands[0]].has_effects) operand = kept(operand, type);
  const Place target = place(it.operands[0]);
  const bool was_alone = alone_;
  if (!it.text.empty() && program_[target.type].is_atomic) {
    touch(target, true);
    alone_ = true;
  }
  ExprId old = it.text.empty() ? none<ExprId> : read(target);
  if (wanted && it.kind == Kind::postfix) old = kept(old, target.scalar);
  ExprId result = it.text.empty() ? converted(operand, type, target.scalar)
                                  : updated(old, target, it.text, operand, type);
  if (wanted && it.kind != Kind::postfix) result = kept(result, target.scalar);
  write(target, result);
  alone_ = was_alone;
  return it.kind == Kind::postfix ? old : result;
}

// An expression if neither arm needs a statement, and else a fork.
ExprId Translator::chosen(ExprId condition, Scalar type, const std::function<ExprId()>& yes,
                          const std::function<ExprId()>& no) {
  condition = build_.convert(condition, Sort::boolean);
  if (const auto known = build_.constant_value(condition)) return *known != 0 ? yes() : no();
  struct Arm {
    std::uint32_t start;
    ExprId value;
    Emitter::Cursor end;
    [[nodiscard]] bool plain() const {
      return end.node == start && end.effects.empty() && !end.edge.shared && end.edge.nesting == 0;
    }
  };
  const auto lower = [&](const std::function<ExprId()>& arm) {
    Emitter::Cursor before = out_.suspend();
    const std::uint32_t start = out_.cursor().node;
    const ExprId result = arm();
    return Arm{start, result, out_.restore(std::move(before))};
  };
  Arm then = lower(yes);
  Arm otherwise = lower(no);
  if (then.plain() && otherwise.plain()) {
    if (otherwise.value == build_.boolean(false) && build_.sort(then.value) == Sort::boolean)
      return build_.all({condition, then.value});
    if (then.value == build_.boolean(true) && build_.sort(otherwise.value) == Sort::boolean)
      return build_.any({condition, otherwise.value});
    return build_.conditional(condition, then.value, otherwise.value);
  }
  const VarId result = temporary(type);
  const std::uint32_t join = out_.node();
  out_.fork(condition, then.start, otherwise.start, true);
  for (Arm* arm : {&then, &otherwise}) {
    out_.restore(std::move(arm->end));
    out_.emit(assignment(build_, result, none<ExprId>, arm->value));
    out_.jump(join);
  }
  out_.resume(join);
  return build_.load(result);
}

void Translator::either(ExpressionId condition, const std::function<void(std::size_t)>& arm) {
  const std::array starts{out_.node(), out_.node()};
  const std::uint32_t join = out_.node();
  out_.fork(value(condition), starts[0], starts[1], true);
  for (std::size_t i = 0; i < starts.size(); ++i) {
    out_.resume(starts[i]);
    arm(i + 1);
    out_.jump(join);
  }
  out_.resume(join);
}

// Its variables outlive it, for the value that follows.
void Translator::run_block(StatementId block) {
  const Flow::Edge around = out_.description();
  out_.finish(true);
  for (const StatementId child : program_[block].children) statement(child);
  out_.describe(around.label, around.position, around.frame);
  memory_.at(around.position);
}

}  // namespace trawl::c
