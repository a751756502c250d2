#include "coordinator/import/c/syntax.hpp"

namespace trawl::c {
namespace {

using Kind = Expression::Kind;

std::string string_literal(std::string_view bytes) {
  std::string text = "\"";
  for (const unsigned char byte : bytes) {
    if (byte == '\n' || byte == '\t') {
      text += byte == '\n' ? "\\n" : "\\t";
    } else if (byte < ' ' || byte > '~') {
      text += {'\\', static_cast<char>('0' + byte / 64), static_cast<char>('0' + byte / 8 % 8),
               static_cast<char>('0' + byte % 8)};
    } else {
      if (byte == '"' || byte == '\\') text += '\\';
      text += static_cast<char>(byte);
    }
  }
  return text + '"';
}

std::string listed(const Program& program, const Expression& expression, std::size_t first) {
  std::string text;
  for (std::size_t i = first; i < expression.operands.size(); ++i) {
    text += (i > first ? "," : "") + normal_form(program, expression.operands[i]);
  }
  return text;
}

/// As the operand of a postfix operator.
std::string tight(const Program& program, ExpressionId id) {
  while (program[id].kind == Kind::cast && program[id].value == 0) id = program[id].operands[0];
  const Kind kind = program[id].kind;
  const bool loose = kind == Kind::dereference || kind == Kind::address || kind == Kind::unary ||
                     kind == Kind::assign || kind == Kind::prefix || kind == Kind::cast;
  return loose ? '(' + normal_form(program, id) + ')' : normal_form(program, id);
}

}  // namespace

FunctionId Program::function_named(std::string_view name) const {
  FunctionId found = none<FunctionId>;
  for (const FunctionId id : functions.ids()) {
    if (functions[id].name != name) continue;
    if (functions[id].body != none<StatementId>) return id;
    if (found == none<FunctionId>) found = id;
  }
  return found;
}

ObjectId Program::object_named(std::string_view name, FunctionId function) const {
  for (const FunctionId scope : {function, none<FunctionId>}) {
    for (const ObjectId id : objects.ids()) {
      if (objects[id].name == name && objects[id].function == scope) return id;
    }
  }
  return none<ObjectId>;
}

ExpressionId Program::uncast(ExpressionId id) const {
  while (expressions[id].kind == Kind::cast) id = expressions[id].operands[0];
  return id;
}

FunctionId Program::named_function(ExpressionId id) const {
  const Expression& expression = expressions[uncast(id)];
  const bool indirect = expression.kind == Kind::address || expression.kind == Kind::dereference;
  return indirect ? named_function(expression.operands[0]) : expression.function;
}

std::string normal_form(const Program& program, ExpressionId id) {
  const Expression& it = program[id];
  const auto operand = [&](std::size_t i) { return normal_form(program, it.operands[i]); };
  const auto inner = [&](std::size_t i) {
    return program[program.uncast(it.operands[i])].kind == Kind::assign ? '(' + operand(i) + ')' : operand(i);
  };
  switch (it.kind) {
    case Kind::number:
      if (!it.text.empty()) return it.text;
      return program[it.type].is_signed ? std::to_string(it.value)
                                        : std::to_string(static_cast<std::uint64_t>(it.value));
    case Kind::string: return string_literal(it.text);
    case Kind::object: return program[it.object].name;
    case Kind::function: return program[it.function].name;
    case Kind::member: {
      const bool direct = program.type_of(it.operands[0]).kind == Type::Kind::record;
      return tight(program, it.operands[0]) + (direct ? "." : "->") + it.parts[0].name;
    }
    case Kind::index: return tight(program, it.operands[0]) + '[' + operand(1) + ']';
    case Kind::dereference: return '*' + inner(0);
    case Kind::address: return '&' + inner(0);
    case Kind::unary: return it.text + inner(0);
    case Kind::binary: return '(' + inner(0) + it.text + inner(1) + ')';
    case Kind::assign: return operand(0) + it.text + '=' + operand(1);
    case Kind::prefix: return it.text + it.text + operand(0);
    case Kind::postfix: return tight(program, it.operands[0]) + it.text + it.text;
    case Kind::conditional: return '(' + inner(0) + '?' + inner(1) + ':' + inner(2) + ')';
    case Kind::cast: return it.value == 0 ? operand(0) : '(' + program[it.type].name + ')' + inner(0);
    case Kind::call: return tight(program, it.operands[0]) + '(' + listed(program, it, 1) + ')';
    case Kind::list: return '{' + listed(program, it, 0) + '}';
    case Kind::block: return "({...})";
    case Kind::unmodelled: break;
  }
  return '<' + it.text + '>';
}

std::string normal_form(const Program& program, StatementId id) {
  const Statement& it = program[id];
  std::string value = it.expression == none<ExpressionId> ? "" : normal_form(program, it.expression);
  switch (it.kind) {
    case Statement::Kind::declaration: return program[it.object].name + (value.empty() ? "" : '=' + value);
    case Statement::Kind::jump: return "goto " + it.text;
    case Statement::Kind::break_out: return "break";
    case Statement::Kind::go_round: return "continue";
    case Statement::Kind::leave: return value.empty() ? "return" : "return " + value;
    case Statement::Kind::unmodelled: return '<' + it.text + '>';
    default: return value;
  }
}

}  // namespace trawl::c
