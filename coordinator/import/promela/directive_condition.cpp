#include "coordinator/import/promela/directive_condition.hpp"

#include <cstdlib>
#include <cstring>

#include "common/model/arithmetic.hpp"

namespace trawl::promela {
namespace {

/// Empty after a division by zero or an overflow, which matters only if the value is used.
using Value = std::optional<std::int64_t>;

Value combined(Op op, Value left, Value right) {
  if (!left) return left;
  if (op == Op::logical_and || op == Op::logical_or) {
    const Value decisive = (*left != 0) == (op == Op::logical_or) ? left : right;
    return decisive ? Value(*decisive != 0) : decisive;
  }
  return right ? apply(op, *left, *right) : right;
}

class Calculator {
 public:
  Calculator(const Sources& sources, std::vector<Token> tokens)
      : sources_(&sources), in_(sources, std::move(tokens)) {}

  Value whole() {
    const Value value = conditional();
    if (!in_.at_end()) in_.expected("an operator");
    return value;
  }

 private:
  Value conditional() {
    const Nesting nesting(depth_, *sources_, in_.position());
    const Value condition = binary(0);
    if (!in_.accept("?")) return condition;
    const Value then = conditional();
    in_.expect(":");
    const Value otherwise = conditional();
    if (!condition) return condition;
    return *condition != 0 ? then : otherwise;
  }

  Value binary(int weakest) {
    Value left = unary();
    for (auto op = c_operator(in_.peek().text); op && op->level >= weakest;
         op = c_operator(in_.peek().text)) {
      in_.take();
      const Value right = binary(op->level + 1);
      left = op->swaps ? combined(op->op, right, left) : combined(op->op, left, right);
    }
    return left;
  }

  Value unary() {
    const Nesting nesting(depth_, *sources_, in_.position());
    if (in_.accept("!")) return combined(Op::equal, unary(), 0);
    if (in_.accept("!!")) return combined(Op::not_equal, unary(), 0);
    if (in_.accept("-")) return combined(Op::subtract, 0, unary());
    if (in_.accept("~")) return combined(Op::subtract, -1, unary());
    if (in_.accept("+")) return unary();
    if (!in_.accept("(")) return primary();
    const Value value = conditional();
    in_.expect(")");
    return value;
  }

  Value primary() {
    const Token token = in_.peek();
    Value value = 0;
    if (token.kind == Token::Kind::character) {
      value = unquoted(token.text)[0];
    } else if (token.kind == Token::Kind::number) {
      const std::string digits(token.text);
      char* suffix = nullptr;
      value = std::strtoll(digits.c_str(), &suffix, 0);
      if (std::strspn(suffix, "uUlL") != std::strlen(suffix)) in_.expected("a number");
    } else if (token.kind != Token::Kind::name) {
      in_.expected("a value");
    }
    in_.take();
    return value;
  }

  const Sources* sources_;
  Cursor in_;
  std::uint32_t depth_ = 0;
};

}  // namespace

bool directive_condition(Cursor& line, Macros& macros, const Sources& sources) {
  const Position start = line.position();
  std::vector<Token> tokens;
  while (!line.at_end()) {
    Token& token = tokens.emplace_back(line.take());
    if (token.text != "defined") continue;
    const bool parenthesised = line.accept("(");
    if (line.peek().kind != Token::Kind::name) line.expected("the name of a macro");
    token.kind = Token::Kind::number;
    token.text = macros.defined(line.take().text) ? "1" : "0";
    if (parenthesised) line.expect(")");
  }
  const Value value = Calculator(sources, ended(macros.expand(tokens), line.position())).whole();
  if (!value) sources.fail(start, "this condition divides by zero or overflows");
  return *value != 0;
}

}  // namespace trawl::promela
