#include <algorithm>
#include <functional>

#include "coordinator/import/c/clang/reader.hpp"

namespace trawl::c {
namespace {

using Kind = Expression::Kind;

void refuse(Expression& made, std::string what) {
  made.kind = Kind::unmodelled;
  made.text = std::move(what);
}

/// The bytes of a literal as Clang prints it: one pair of quotes, and octal escapes of three digits.
std::string unescaped(std::string_view literal) {
  constexpr std::string_view letters = "abfnrtv";
  constexpr std::string_view controls = "\a\b\f\n\r\t\v";
  std::string bytes;
  for (std::size_t at = literal.find('"') + 1; at + 1 < literal.size(); ++at) {
    if (literal[at] != '\\') {
      bytes += literal[at];
    } else if (const char next = literal[++at]; next >= '0' && next <= '7') {
      bytes += static_cast<char>(std::stoi(std::string(literal.substr(at, 3)), nullptr, 8));
      at += 2;
    } else {
      bytes += letters.find(next) == std::string_view::npos ? next : controls[letters.find(next)];
    }
  }
  return bytes;
}

}  // namespace

std::optional<std::int64_t> Reader::evaluated(CXCursor cursor) {
  CXEvalResult result = CLANG(Cursor_Evaluate)(cursor);
  if (result == nullptr) return std::nullopt;
  std::optional<std::int64_t> value;
  if (CLANG(EvalResult_getKind)(result) == CXEval_Int) value = CLANG(EvalResult_getAsLongLong)(result);
  CLANG(EvalResult_dispose)(result);
  return value;
}

ExpressionId Reader::add(Expression expression) {
  const Kind kind = expression.kind;
  expression.has_effects |= kind == Kind::assign || kind == Kind::prefix || kind == Kind::postfix ||
                            kind == Kind::call || kind == Kind::block;
  for (const ExpressionId operand : expression.operands)
    expression.has_effects |= program_[operand].has_effects;
  return program_.expressions.add(std::move(expression));
}

ExpressionId Reader::expression(CXCursor cursor) {
  const Position start = start_of(cursor);
  const Nesting nesting = nest(start);
  if (cursor.kind == CXCursor_InitListExpr) return initialiser(cursor, type_of(cursor));
  std::vector<CXCursor> parts = children(cursor);
  if (cursor.kind != CXCursor_StmtExpr) std::erase_if(parts, std::not_fn(is_expression));
  if (cursor.kind == CXCursor_ParenExpr) return expression(parts.at(0));
  Expression made{.type = type_of(cursor), .position = start, .end = end_of(cursor)};
  fill(made, cursor, parts);
  const bool is_value = made.kind > Kind::dereference && made.kind != Kind::unmodelled;
  if (is_value) made.type = decayed(made.type);
  return add(std::move(made));
}

void Reader::fill(Expression& made, CXCursor cursor, const std::vector<CXCursor>& parts) {
  const auto take_all = [&](Kind kind) {
    made.kind = kind;
    for (const CXCursor part : parts) made.operands.push_back(expression(part));
  };
  switch (cursor.kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_UnaryExpr:
      if (const auto value = evaluated(cursor)) {
        made.kind = Kind::number;
        made.value = *value;
        return;
      }
      return refuse(made, "the size of a variable-length array");
    case CXCursor_FloatingLiteral: return refuse(made, "a floating-point number");
    case CXCursor_StringLiteral: return fill_string(made, cursor);
    case CXCursor_DeclRefExpr: return fill_reference(made, cursor);
    case CXCursor_MemberRefExpr: return fill_member(made, cursor, parts.at(0));
    case CXCursor_UnaryOperator: return fill_unary(made, cursor, parts.at(0));
    case CXCursor_StmtExpr: return fill_block(made, parts.at(0));
    case CXCursor_UnexposedExpr: return fill_unexposed(made, cursor, parts);
    case CXCursor_CallExpr: return take_all(Kind::call);
    case CXCursor_ConditionalOperator: return take_all(Kind::conditional);
    case CXCursor_ArraySubscriptExpr:
      take_all(Kind::index);
      if (program_.type_of(made.operands[0]).is_integer()) std::swap(made.operands[0], made.operands[1]);
      return;
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
      made.text = text_of(CLANG(getBinaryOperatorKindSpelling)(CLANG(getCursorBinaryOperatorKind)(cursor)));
      take_all(made.text == "=" || cursor.kind == CXCursor_CompoundAssignOperator ? Kind::assign
                                                                                  : Kind::binary);
      if (made.kind == Kind::assign) made.text.pop_back();
      return;
    case CXCursor_CStyleCastExpr:
      made.kind = Kind::cast;
      made.value = 1;
      made.operands = {expression(parts.back())};
      return;
    case CXCursor_CompoundLiteralExpr: {
      const ExpressionId initial = initialiser(parts.back(), made.type);
      made.kind = Kind::object;
      made.has_effects = current_ != none<FunctionId>;
      made.object =
          literal_object(normal_form(program_, initial), made.type, made.has_effects, made.position);
      program_.objects[made.object].initial = initial;
      return;
    }
    case CXCursor_AddrLabelExpr: return refuse(made, "the address of a label");
    case CXCursor_GenericSelectionExpr: return refuse(made, "_Generic");
    default: return refuse(made, text_of(CLANG(getCursorKindSpelling)(cursor.kind)));
  }
}

void Reader::fill_unexposed(Expression& made, CXCursor cursor, const std::vector<CXCursor>& parts) {
  if (parts.size() == 1 &&
      CLANG(equalRanges)(CLANG(getCursorExtent)(cursor), CLANG(getCursorExtent)(parts[0])) != 0) {
    made.kind = Kind::cast;
    made.operands = {expression(parts[0])};
    return;
  }
  // Such as `offsetof`. Clang would also fold what has effects, and drop them.
  const bool pure =
      std::ranges::none_of(parts, [&](CXCursor part) { return program_[expression(part)].has_effects; });
  const auto value = pure ? evaluated(cursor) : std::nullopt;
  if (!value)
    return refuse(made, parts.size() == 4 ? "'?:' with no middle" : "va_arg or another compiler built-in");
  made.kind = Kind::number;
  made.value = *value;
}

void Reader::fill_reference(Expression& made, CXCursor cursor) {
  const CXCursor target = CLANG(getCursorReferenced)(cursor);
  if (target.kind == CXCursor_EnumConstantDecl) {
    made.kind = Kind::number;
    made.value = CLANG(getEnumConstantDeclValue)(target);
    made.text = spelling(target);
  } else if (target.kind == CXCursor_FunctionDecl) {
    made.kind = Kind::function;
    made.function = function(target);
  } else {
    made.kind = Kind::object;
    made.object = object(target);
    if (target.kind == CXCursor_ParmDecl) made.type = program_[made.object].type;
  }
}

void Reader::fill_unary(Expression& made, CXCursor cursor, CXCursor operand) {
  const CXUnaryOperatorKind kind = CLANG(getCursorUnaryOperatorKind)(cursor);
  made.operands = {expression(operand)};
  made.text = text_of(CLANG(getUnaryOperatorKindSpelling)(kind)).substr(0, 1);
  switch (kind) {
    case CXUnaryOperator_PostInc:
    case CXUnaryOperator_PostDec: made.kind = Kind::postfix; break;
    case CXUnaryOperator_PreInc:
    case CXUnaryOperator_PreDec: made.kind = Kind::prefix; break;
    case CXUnaryOperator_AddrOf: made.kind = Kind::address; break;
    case CXUnaryOperator_Deref: made.kind = Kind::dereference; break;
    case CXUnaryOperator_Extension: made.kind = Kind::cast; break;
    case CXUnaryOperator_Plus:
    case CXUnaryOperator_Minus:
    case CXUnaryOperator_Not:
    case CXUnaryOperator_LNot: made.kind = Kind::unary; break;
    default: refuse(made, "a part of a complex number");
  }
}

std::vector<std::size_t> Reader::path_to(TypeId record, const std::string& name) const {
  const std::vector<Field>& members = program_[record].fields;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (members[i].name == name) return {i};
    if (!members[i].name.empty()) continue;
    std::vector<std::size_t> path = path_to(members[i].type, name);
    if (path.empty()) continue;
    path.insert(path.begin(), i);
    return path;
  }
  return {};
}

void Reader::fill_member(Expression& made, CXCursor cursor, CXCursor base) {
  // libclang skips one anonymous member on the way, but not two.
  const auto is_anonymous = [](CXCursor member) {
    const std::string name = spelling(member);
    return name.empty() || name.find('(') != std::string::npos;
  };
  while (base.kind == CXCursor_MemberRefExpr && is_anonymous(base)) base = children(base).at(0);
  made.operands = {expression(base)};
  TypeId record = program_[made.operands[0]].type;
  if (program_[record].target != none<TypeId>) record = program_[record].target;
  Field field{.name = spelling(cursor), .type = record};
  const std::vector<std::size_t> path = path_to(record, field.name);
  if (path.empty()) return refuse(made, "the member '" + field.name + "' of " + program_[record].name);
  for (const std::size_t step : path) {
    const Field& inner = program_[field.type].fields[step];
    field = {field.name, inner.type, field.offset + inner.offset, inner.width};
  }
  made.kind = Kind::member;
  made.parts = {std::move(field)};
}

void Reader::fill_string(Expression& made, CXCursor cursor) {
  const TypeId element = program_[made.type].target;
  if (element == none<TypeId> || program_[element].size != 1) return refuse(made, "a wide string");
  const std::string literal = spelling(cursor);
  made.kind = Kind::string;
  made.text = unescaped(literal);
  made.object = literal_object(literal, made.type, false, made.position);
  program_.objects[made.object].initial = ExpressionId{program_.expressions.size()};
}

void Reader::fill_block(Expression& made, CXCursor body) {
  made.kind = Kind::block;
  made.statement = statement(body);
  std::vector<StatementId>& inner = program_.statements[made.statement].children;
  if (program_[made.type].kind == Type::Kind::nothing) return;
  if (inner.empty() || program_[inner.back()].kind != Statement::Kind::expression) {
    return refuse(made, "a statement expression whose value follows a label");
  }
  made.operands = {program_[inner.back()].expression};
  inner.pop_back();
}

}  // namespace trawl::c
