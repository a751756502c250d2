#include <fmt/core.h>

#include <utility>

#include "coordinator/import/xlia/parser.hpp"

namespace trawl::xlia {

using Kind = Statement::Kind;

void Parser::end_statement() {
  if (!embedded_ || sees(";")) expect(";");
}

Statement Parser::block() {
  if (embedded_ && !sees("{")) return statement();
  const Token& opening = peek();
  expect("{");
  Statement result{.position = opening.position};
  if (sees({"|fork|", "|join|"})) refuse(fmt::format("the operator {}", peek().text));
  if (sees(Token::Kind::combinator)) result.text = next().text;
  while (!sees({"@trigger", "@guard", "@tguard", "@effect"}) || !sees(":", 1)) {
    if (closes(opening)) return result;
    result.body.push_back(statement());
  }
  return parts(opening, std::move(result));
}

// The labelled parts of a transition run in the order trigger, guard, effect, after what has no label.
Statement Parser::parts(const Token& opening, Statement unlabelled) {
  Statement result{.position = opening.position, .body = std::vector<Statement>(4)};
  result.body[0] = std::move(unlabelled);
  std::size_t part = 0;
  constexpr std::size_t guards = 2;
  while (!closes(opening)) {
    if (accept_key("@trigger")) {
      part = 1;
    } else if (accept_key("@guard") || accept_key("@tguard")) {
      part = guards;
    } else if (accept_key("@effect")) {
      part = 3;
    } else if (part == guards && !sees({"guard", "tguard", "event"})) {
      Expression condition = expression();
      if (condition.kind == Expression::Kind::list && condition.operands.size() == 1) {
        condition = Expression(condition.operands[0]);
      }
      accept(";");
      result.body[part].body.push_back(
          {.kind = Kind::guard, .position = condition.position, .expressions = {condition}});
    } else {
      result.body[part].body.push_back(statement());
    }
  }
  return result;
}

Statement Parser::statement() {
  const Nesting nesting = nest();
  if (sees("{")) return block();
  if (sees(";")) return {.position = next().position};
  if (accept({"@informal", "@comment", "@trace", "@debug"})) return skip_remark();
  // A keyword is a variable's name where an assignment follows.
  if (!sees({"=", "+=", "-=", "*=", "/=", "%=", "++", "--", ".", "[", "<=<", ">=>"}, 1)) {
    if (auto found = keyword_statement()) return std::move(*found);
  }
  Statement result = simple_statement();
  end_statement();
  return result;
}

Statement Parser::skip_remark() {
  const Token& opening = peek();
  expect("{");
  for (std::size_t open = 1; open > 0;) {
    if (closes(opening)) {
      --open;
    } else {
      open += sees({"{", "${"}) ? 1 : 0;
      next();
    }
  }
  return {.position = opening.position};
}

std::optional<Statement> Parser::keyword_statement() {
  if (sees("if")) return if_statement();
  if (sees("for")) return for_statement();
  Statement result{.position = peek().position};
  if (accept("while")) {
    result.kind = Kind::loop;
    result.expressions.push_back(expression());
    result.body.push_back(block());
    return result;
  }
  if (accept("do")) {
    result.kind = Kind::loop;
    result.text = "do";
    result.body.push_back(block());
    expect("while");
    result.expressions.push_back(expression());
  } else if (sees({"guard", "tguard", "event"})) {
    result.kind = next().text == "event" ? Kind::event : Kind::guard;
    result.expressions.push_back(expression());
  } else if (sees({"input", "output", "input#env", "output#env"})) {
    result = communication();
  } else if (sees({"break", "continue", "return", "exit"})) {
    result = jump();
  } else if (sees({"run", "schedule"})) {
    result.kind = next().text == "run" ? Kind::run : Kind::schedule;
    if (!sees(";")) result.expressions.push_back(path("the name of a machine"));
  } else if (sees("call") && sees(Token::Kind::word, 1)) {
    next();
    result = call_statement(call(path("the name of a procedure")));
  } else if (sees(Token::Kind::label) || (sees(Token::Kind::word) && !sees("(", 1) && sees_other_keyword())) {
    refuse(fmt::format("the statement '{}'", peek().text));
  } else {
    return std::nullopt;
  }
  end_statement();
  return result;
}

bool Parser::sees_other_keyword() const {
  return sees({"new",     "goto", "join",    "init",    "final",   "destroy",  "start",
               "restart", "stop", "enable",  "ienable", "disable", "idisable", "abort",
               "iabort",  "rtc",  "suspend", "resume",  "wait",    "checksat", "step_mark"}) ||
         peek().text.starts_with("input#") || peek().text.starts_with("output#");
}

Statement Parser::simple_statement() {
  Statement result{.kind = Kind::assign, .position = peek().position};
  const Expression one{.kind = Expression::Kind::integer, .position = result.position, .text = "1"};
  if (sees({"++", "--"})) {
    result.text = next().text.substr(1);
    result.expressions = {unary(), one};
    return result;
  }
  if (!sees(Token::Kind::word) && !sees({"${", "(:"})) expected("a statement");
  Expression target = unary();
  if (target.kind == Expression::Kind::call) return call_statement(std::move(target));
  result.expressions.push_back(std::move(target));
  if (sees({"++", "--"})) {
    result.text = next().text.substr(1);
    result.expressions.push_back(one);
  } else if (sees({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "&&=", "||="})) {
    result.text = next().text;
    result.text.pop_back();
    result.expressions.push_back(expression());
  } else if (sees("<=<")) {
    result.kind = Kind::push;
    while (accept("<=<")) result.expressions.push_back(expression());
  } else if (sees({">=>", "^=>"})) {
    result.kind = next().text == ">=>" ? Kind::pop : Kind::top;
    while (sees(Token::Kind::word)) result.expressions.push_back(unary());
  } else if (sees({"::=", "^=<"})) {
    refuse(fmt::format("the assignment '{}'", peek().text));
  } else {
    expected("an assignment or a call");
  }
  return result;
}

Statement Parser::call_statement(Expression invocation) {
  Statement result{.kind = Kind::call, .position = invocation.position};
  result.expressions.push_back(std::move(invocation));
  if (!accept({"-->", ":"})) return result;
  const bool listed = accept("(");
  do {
    result.expressions.push_back(unary());
  } while (listed && accept(","));
  if (listed) expect(")");
  return result;
}

Statement Parser::communication() {
  const Token& keyword = next();
  Statement result{.kind = keyword.text.starts_with("input") ? Kind::input : Kind::output,
                   .position = keyword.position};
  result.expressions.push_back(call(path("the name of a port or signal")));
  if (keyword.text.ends_with("#env")) result.text = "env";
  if (embedded_ && accept({"-->", "to", "via"})) {
    result.expressions.push_back(path("the name of a partner"));
  } else if (accept({"-->", "<--"})) {
    if (!accept({"env", "$env"})) refuse("naming a partner other than 'env'");
    result.text = "env";
  }
  if (sees({"via", "==>", "<=="})) refuse("sending through a channel");
  return result;
}

Statement Parser::if_statement() {
  Statement result{.kind = Kind::branch, .position = next().position};
  do {
    check_count(result.body.size() + 1, max_code_nesting, "cases in an 'if'", *sources_, peek().position);
    result.expressions.push_back(expression());
    result.body.push_back(block());
    if (sees("else") && sees("if", 1)) {
      next();
    } else if (!sees("elseif")) {
      break;
    }
  } while (accept({"elseif", "if"}));
  if (accept("else")) result.body.push_back(block());
  return result;
}

Statement Parser::for_statement() {
  Statement loop{.kind = Kind::loop, .position = next().position};
  const bool parenthesised = accept("(");
  const auto body = [&] {
    if (parenthesised) expect(")");
    return block();
  };
  const std::size_t header = at_;
  if (sees(Token::Kind::word)) {
    Expression variable = unary();
    if (accept(":")) {
      loop.kind = Kind::each;
      loop.expressions = {std::move(variable), expression()};
      loop.body.push_back(body());
      return loop;
    }
  }
  at_ = header;
  Statement result{.position = loop.position, .body = {simple_statement()}};
  expect(";");
  loop.expressions.push_back(expression());
  expect(";");
  Statement increment = simple_statement();
  loop.body.push_back(body());
  loop.body.push_back(std::move(increment));
  result.body.push_back(std::move(loop));
  return result;
}

Statement Parser::jump() {
  Statement result{.kind = Kind::jump, .position = peek().position, .text = peek().text};
  next();
  if (sees(";") || result.text == "break" || result.text == "continue") return result;
  do {
    result.expressions.push_back(expression());
  } while (accept(","));
  return result;
}

}  // namespace trawl::xlia
