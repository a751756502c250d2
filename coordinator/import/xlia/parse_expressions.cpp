#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "coordinator/import/xlia/parser.hpp"

namespace trawl::xlia {
namespace {

using Kind = Expression::Kind;

constexpr int until_level = 5;
constexpr int sum_level = 12;

struct Binary {
  std::string_view spelling;
  int level;
  bool only_in_properties = false;
};

// `=>` binds more tightly than `||` in xLIA, unlike the `->` of formulas.
constexpr Binary binaries[] = {
    {"<->", 0, true}, {"->", 1, true}, {"||", 2}, {"=>", 3},  {"&&", 4},  {"U", 5, true}, {"W", 5, true},
    {"V", 5, true},   {"|", 6},        {"^", 7},  {"xor", 7}, {"&", 8},   {"==", 9},      {"!=", 9},
    {"<", 10},        {"<=", 10},      {">", 10}, {">=", 10}, {"in", 10}, {"<<", 11},     {">>", 11},
    {"+", 12},        {"-", 12},       {"*", 13}, {"/", 13},  {"%", 13}};

}  // namespace

Expression Parser::start(Kind kind) const {
  return {.kind = kind, .position = peek().position, .text = peek().text, .begin = peek().begin};
}

Expression Parser::finish(Expression expression) const {
  expression.end = tokens_[at_ - 1].end;
  return expression;
}

Expression Parser::around(Kind kind, Expression first) {
  Expression outer{.kind = kind, .position = first.position, .begin = first.begin};
  outer.operands.push_back(std::move(first));
  return outer;
}

Expression Parser::expression() {
  const Nesting nesting = nest();
  Expression condition = chain(0);
  if (!accept("?")) return condition;
  Expression result = around(Kind::conditional, std::move(condition));
  result.operands.push_back(expression());
  expect(":");
  result.operands.push_back(expression());
  return finish(std::move(result));
}

Expression Parser::size_expression() { return chain(sum_level); }

std::string_view Parser::binary_operator() const {
  if (sees({"and", "and#then"})) return "&&";
  if (sees({"or", "or#else"})) return "||";
  return sees(Token::Kind::string) ? std::string_view() : peek().text;
}

int Parser::binary_level() const {
  const auto* found = std::ranges::find(binaries, binary_operator(), &Binary::spelling);
  return found == std::end(binaries) || (found->only_in_properties && !in_property_) ? -1 : found->level;
}

Expression Parser::chain(int level) {
  Expression left = unary();
  for (int found = binary_level(); found >= level; found = binary_level()) {
    left = around(Kind::chain, std::move(left));
    while (binary_level() == found) {
      left.names.push_back({std::string(binary_operator()), peek().position});
      next();
      left.operands.push_back(chain(found + 1));
    }
    left = finish(std::move(left));
  }
  return left;
}

std::string_view Parser::temporal_prefix() const {
  if (!in_property_) return {};
  if (sees("[") && sees("]", 1)) return "[]";
  if (sees("<") && sees(">", 1)) return "<>";
  const bool operand_follows = (sees(Token::Kind::word, 1) && !sees({"U", "W", "V", "in", "and", "or"}, 1)) ||
                               sees(Token::Kind::integer, 1) || sees({"(", "!"}, 1) ||
                               (sees({"[", "<"}, 1) && sees({"]", ">"}, 2));
  return sees("X") && operand_follows ? "X" : "";
}

Expression Parser::unary() {
  const std::string_view temporal = temporal_prefix();
  if (temporal.empty() && !sees({"-", "+", "!", "not", "~"})) return postfix(primary());
  const Nesting nesting = nest();
  Expression result = start(Kind::unary);
  if (temporal.empty()) {
    if (next().text == "not") result.text = "!";
    result.operands.push_back(unary());
  } else {
    result.text = temporal;
    at_ += temporal.size();
    result.operands.push_back(chain(until_level + 1));
  }
  return finish(std::move(result));
}

Expression Parser::postfix(Expression base) {
  const bool is_path = base.kind == Kind::name || base.kind == Kind::member;
  if (is_path && in_property_ && sees(Token::Kind::label)) {
    const Nesting nesting = nest();
    Expression state = around(Kind::member, std::move(base));
    state.position = peek().position;
    state.text = next().text.substr(1);
    Expression active{.position = state.position, .text = "active", .begin = state.begin};
    Expression test = around(Kind::call, std::move(active));
    test.operands.push_back(postfix(std::move(state)));
    test.names.emplace_back();
    return finish(std::move(test));
  }
  const bool indexable = is_path || base.kind == Kind::index || base.kind == Kind::call;
  if (!(is_path && sees("(")) && !(indexable && sees({".", "["}))) return base;
  const Nesting nesting = nest();
  if (sees("(")) return postfix(call(std::move(base)));
  const bool is_member = next().text == ".";
  Expression result = around(is_member ? Kind::member : Kind::index, std::move(base));
  if (is_member) {
    result.position = peek().position;
    result.text = name("a name").text;
  } else {
    result.operands.push_back(expression());
    expect("]");
  }
  return postfix(finish(std::move(result)));
}

Expression Parser::call(Expression callee) {
  Expression result = around(Kind::call, std::move(callee));
  if (accept("(") && !accept(")")) {
    do {
      Name label;
      if (sees(Token::Kind::word) && sees({":", "="}, 1)) {
        label = name("a label");
        next();
      }
      result.names.push_back(std::move(label));
      result.operands.push_back(expression());
    } while (accept(","));
    expect(")");
  }
  return finish(std::move(result));
}

Expression Parser::path(std::string_view what) {
  Expression result = start(Kind::name);
  name(what);
  for (std::uint32_t parts = 1; accept("."); ++parts) {
    check_count(parts + 1, max_code_nesting, "parts in a name", *sources_, peek().position);
    result = around(Kind::member, std::move(result));
    result.position = peek().position;
    result.text = name(what).text;
  }
  return finish(std::move(result));
}

Expression Parser::primary() {
  if (sees("(")) {
    const std::uint32_t begin = next().begin;
    Expression inner = expression();
    expect(")");
    inner.begin = begin;
    return finish(std::move(inner));
  }
  if (sees({"{", "["})) return list();
  if (sees({"${", "(:"})) return prefix_form();
  if (sees("if")) return if_expression();
  if (sees({"exists", "forall"}) && sees("<", 1)) {
    const std::string keyword = next().text;
    return quantifier(keyword);
  }
  if (sees({"new", "lambda", "present", "absent", "checksat"}) && sees(Token::Kind::word, 1)) {
    refuse(fmt::format("'{}'", peek().text));
  }
  Expression result = start(Kind::name);
  if (sees("ctor") && sees("<", 1)) {
    at_ += 2;
    result.kind = Kind::conversion;
    result.type = type();
    close_angle();
    expect("(");
    result.operands.push_back(expression());
    expect(")");
    return finish(std::move(result));
  }
  switch (peek().kind) {
    case Token::Kind::integer: result.kind = Kind::integer; break;
    case Token::Kind::rational: result.kind = Kind::rational; break;
    case Token::Kind::string: result.kind = Kind::string; break;
    case Token::Kind::word: break;
    default: expected("an expression");
  }
  next();
  return finish(std::move(result));
}

Expression Parser::list() {
  Expression result = start(Kind::list);
  const std::string_view closing = next().text == "{" ? "}" : "]";
  if (!sees(closing)) {
    do {
      result.operands.push_back(expression());
    } while (accept(","));
  }
  expect(closing);
  result_.longest_list = std::max(result_.longest_list, result.operands.size());
  return finish(std::move(result));
}

Expression Parser::quantifier(const std::string& keyword) {
  const Nesting nesting = nest();
  Expression result = start(Kind::quantifier);
  result.text = keyword;
  next();
  result.names.push_back(name("the name of a bound variable"));
  expect(":");
  result.type = type();
  if (sees(",")) {
    result.operands.push_back(quantifier(keyword));
  } else {
    close_angle();
    result.operands.push_back(expression());
  }
  return finish(std::move(result));
}

Expression Parser::if_expression() {
  const Nesting nesting = nest();
  const auto braced = [&] {
    expect("{");
    Expression inner = expression();
    expect("}");
    return inner;
  };
  Expression result = start(Kind::conditional);
  next();
  result.operands.push_back(expression());
  result.operands.push_back(braced());
  if (!sees("elseif")) expect("else");
  result.operands.push_back(sees({"if", "elseif"}) ? if_expression() : braced());
  return finish(std::move(result));
}

// `${ size q }` and `(: q size)` are calls, and `${ + a b }` is a sum.
Expression Parser::prefix_form() {
  const Nesting nesting = nest();
  Expression result = start(Kind::call);
  const bool operator_first = next().text == "${";
  const auto operand = [&] { return sees(Token::Kind::word) ? postfix(path("a name")) : unary(); };
  if (!operator_first) result.operands.push_back(operand());
  const bool is_binary = binary_level() >= 0;
  Expression callee = start(Kind::name);
  if (is_binary) callee.text = binary_operator();
  if (!is_binary && !sees(Token::Kind::word)) expected("an operator or a function");
  next();
  while (!accept(operator_first ? "}" : ")")) result.operands.push_back(operand());
  if (is_binary) {
    if (result.operands.size() < 2) sources_->fail(callee.position, "this operator needs two operands");
    result.kind = Kind::chain;
    result.names.assign(result.operands.size() - 1, {callee.text, callee.position});
  } else {
    result.names.resize(result.operands.size());
    result.operands.insert(result.operands.begin(), std::move(callee));
  }
  return finish(std::move(result));
}

}  // namespace trawl::xlia
