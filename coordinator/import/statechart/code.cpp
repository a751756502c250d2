#include "coordinator/import/statechart/code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/errors.hpp"
#include "common/source/text.hpp"
#include "coordinator/import/xlia/parser.hpp"

namespace trawl::statechart {
namespace {

using xlia::Statement;
using xlia::Token;
using Form = Expression::Kind;

constexpr int most_nested_do_loops = 8;

bool is_word(const Token& token) { return token.kind == Token::Kind::word; }

/// Whether the token only introduces a declaration, an object or a qualified name.
bool is_filler(const Token& token, const Token& next) {
  static const std::set<std::string_view> fillers{"var",   "let",    "const", "auto",    "int",
                                                  "long",  "short",  "bool",  "boolean", "unsigned",
                                                  "float", "double", "new"};
  return is_word(token) && is_word(next) && fillers.contains(token.text);
}

/// xLIA's spelling of what other languages write differently.
std::string respelt(const Token* before, const Token& token, const Token& next) {
  static const std::map<std::string_view, std::string> comparisons{{"eq", "=="}, {"ne", "!="}, {"lt", "<"},
                                                                   {"le", "<="}, {"gt", ">"},  {"ge", ">="}};
  if (token.kind == Token::Kind::symbol && token.text == "->") return ".";
  if (!is_word(token)) return token.text;
  if (is_word(next) && (token.text == "send" || token.text == "raise")) return "output";
  const bool after_operand = before != nullptr && (before->kind != Token::Kind::symbol ||
                                                   before->text == ")" || before->text == "]");
  return after_operand && comparisons.contains(token.text) ? comparisons.at(token.text) : token.text;
}

/// Code in XML has lost its columns, so a token keeps only its line within the text.
xlia::Parser parser_of(Sources& scratch, const std::string& text, Position position) {
  const std::vector<Token> written = xlia::tokenize(scratch, scratch.add("", text), false);
  std::vector<Token> tokens;
  for (std::size_t i = 0; i < written.size(); ++i) {
    const Token& next = written[std::min(i + 1, written.size() - 1)];
    if (is_filler(written[i], next)) continue;
    // In ECMAScript, a['b'] is a.b.
    if (i > 0 && i + 2 < written.size() && is_word(written[i - 1]) && written[i].text == "[" &&
        written[i].kind == Token::Kind::symbol && next.kind == Token::Kind::string &&
        written[i + 2].text == "]") {
      tokens.push_back({Token::Kind::symbol, ".", position});
      tokens.push_back({Token::Kind::word, next.text, position});
      i += 2;
      continue;
    }
    Token token = written[i];
    token.text = respelt(tokens.empty() ? nullptr : &tokens.back(), token, next);
    if (token.text != written[i].text && token.text != "output") token.kind = Token::Kind::symbol;
    token.position =
        token.position.line == 1
            ? position
            : Position{position.file, position.line + token.position.line - 1, token.position.column};
    tokens.push_back(std::move(token));
  }
  return {scratch, std::move(tokens)};
}

/// The parser's messages are dropped, but it looks the file of their positions up.
Sources scratch_for(Position position) {
  Sources scratch;
  for (std::uint32_t i = 0; position.file != none<FileId> && i <= index_of(position.file); ++i)
    scratch.add(std::to_string(i), "");
  return scratch;
}

Expression joined(Expression left, const std::string& op, Expression right) {
  const Position position = left.position;
  return {.kind = Form::chain,
          .position = position,
          .operands = {std::move(left), std::move(right)},
          .names = {{op, position}}};
}

/// Takes the name and the arguments from `call`, which may be a bare name.
Action invocation(Action::Kind kind, const Expression& call) {
  Action action{.kind = kind, .position = call.position};
  const bool has_arguments = call.kind == Form::call;
  const Expression& callee = has_arguments ? call.operands[0] : call;
  action.name = callee.text;
  if (callee.kind == Form::member) {
    // Rhapsody names a port as OUT_PORT(p).
    const Expression& owner = callee.operands[0];
    const bool is_port = owner.kind == Form::call && owner.operands.size() == 2 &&
                         (path_of(owner.operands[0]) == "OUT_PORT" || path_of(owner.operands[0]) == "OPORT");
    action.target = spelled(is_port ? owner.operands[1] : owner);
  }
  if (has_arguments) action.expressions.assign(call.operands.begin() + 1, call.operands.end());
  for (const xlia::Name& label : call.names) action.labels.push_back(label.text);
  return action;
}

Action call_action(const Expression& call) {
  Action action = invocation(Action::Kind::call, call);
  if ((action.name != "GEN" && action.name != "gen") || action.expressions.size() != 1) return action;
  Action send = invocation(Action::Kind::send, action.expressions[0]);
  send.target = action.target.empty() ? to_self : action.target;
  return send;
}

void append(const Statement& statement, Block& block);

Block converted(const std::vector<Statement>& statements) {
  Block block;
  for (const Statement& statement : statements) append(statement, block);
  return block;
}

Action communication(const Statement& statement) {
  const bool sends = statement.kind == Statement::Kind::output;
  Action action = invocation(sends ? Action::Kind::send : Action::Kind::receive, statement.expressions[0]);
  if (statement.expressions.size() > 1) action.target = path_of(statement.expressions[1]);
  if (statement.text == "env" || action.target == "$env") action.target = to_environment;
  return action;
}

/// The body of a `do` is written out twice, so each `do` around a statement doubles it.
int nested_do_loops(const Statement& statement) {
  int inner = 0;
  for (const Statement& part : statement.body) inner = std::max(inner, nested_do_loops(part));
  return inner + (statement.kind == Statement::Kind::loop && statement.text == "do" ? 1 : 0);
}

/// Throws InputError at a statement that charts have no meaning for.
void append(const Statement& statement, Block& block) {
  using Kind = Statement::Kind;
  const std::vector<Expression>& parts = statement.expressions;
  Action action{.position = statement.position, .expressions = parts};
  if (statement.kind == Kind::block && (statement.text.empty() || statement.text == "|;|")) {
    for (const Statement& inner : statement.body) append(inner, block);
    return;
  }
  if (statement.kind == Kind::assign) {
    action =
        assignment(parts[0], statement.text.empty() ? parts[1] : joined(parts[0], statement.text, parts[1]));
  } else if (statement.kind == Kind::guard) {
    action.kind = Action::Kind::assume;
  } else if (statement.kind == Kind::input || statement.kind == Kind::output) {
    action = communication(statement);
  } else if (statement.kind == Kind::call && parts.size() == 1) {
    action = call_action(parts[0]);
  } else if (statement.kind == Kind::branch) {
    action.kind = Action::Kind::branch;
    for (const Statement& inner : statement.body) action.blocks.push_back(converted({inner}));
  } else if (statement.kind == Kind::loop && nested_do_loops(statement) <= most_nested_do_loops) {
    if (statement.text == "do") append(statement.body[0], block);
    action.kind = Action::Kind::loop;
    action.blocks = {converted(statement.body)};
  } else if (statement.kind == Kind::jump && statement.text == "return" && parts.size() == 1) {
    action.kind = Action::Kind::result;
  } else {
    throw InputError("opaque");
  }
  block.push_back(std::move(action));
}

std::string spelled_list(const std::vector<Expression>& items, std::size_t first) {
  std::string text;
  for (std::size_t i = first; i < items.size(); ++i) text += (i > first ? ", " : "") + spelled(items[i]);
  return text;
}

std::string spelled_operand(const Expression& operand) {
  const bool compound = operand.kind == Form::chain || operand.kind == Form::conditional;
  return compound ? '(' + spelled(operand) + ')' : spelled(operand);
}

}  // namespace

Expression name_expression(std::string name, Position position) {
  return {.kind = Form::name, .position = position, .text = std::move(name)};
}

Expression text_expression(std::string text, Position position) {
  return {.kind = Form::string, .position = position, .text = std::move(text)};
}

Action assignment(Expression target, Expression value) {
  const Position position = target.position;
  return {Action::Kind::assign, position, "", {std::move(target), std::move(value)}};
}

Action opaque_action(Position position, std::string text) {
  return {Action::Kind::opaque, position, std::move(text)};
}

void extend(Block& block, Block more) {
  block.insert(block.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

Expression parse_expression(const std::string& text, Position position) {
  Sources scratch = scratch_for(position);
  try {
    return parser_of(scratch, text, position).whole_expression();
  } catch (const InputError&) {
    return name_expression(tidied(text), position);
  }
}

Block parse_block(const std::string& text, Position position) {
  Sources scratch = scratch_for(position);
  try {
    return converted(parser_of(scratch, text, position).script());
  } catch (const InputError&) {
    return {{Action::Kind::opaque, position, tidied(text)}};
  }
}

Block parse_behaviour(const std::string& text, Position position) {
  const std::string word = tidied(text);
  const bool is_name = !word.empty() && std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_';
  });
  return is_name ? Block{{Action::Kind::call, position, word}} : parse_block(text, position);
}

Expression parse_duration(const std::string& text, Position position) {
  static const std::map<std::string, std::string> milliseconds{
      {"us", "0.001"},     {"ms", "1"},    {"s", "1000"},    {"sec", "1000"},  {"second", "1000"},
      {"seconds", "1000"}, {"m", "60000"}, {"min", "60000"}, {"h", "3600000"}, {"d", "86400000"}};
  std::string written = tidied(text);
  if (written.starts_with("after ") || written.starts_with("after(")) written = tidied(written.substr(5));
  if (written.starts_with('(') && written.find(')') == written.size() - 1)
    written = tidied(written.substr(1, written.size() - 2));
  const std::size_t end = std::min(written.find_first_not_of("0123456789."), written.size());
  const auto unit = milliseconds.find(tidied(written.substr(end)));
  if (end == 0 || unit == milliseconds.end()) return parse_expression(written, position);
  // The exponent keeps leading zeros from meaning octal.
  const Expression amount = parse_expression("0" + written.substr(0, end) + "e0", position);
  Expression product = joined(amount, "*", parse_expression(unit->second, position));
  product.text = written;
  return product;
}

std::string path_of(const Expression& expression) {
  if (expression.kind == Form::name) return expression.text;
  const std::string owner = expression.kind == Form::member ? path_of(expression.operands[0]) : "";
  return owner.empty() ? "" : owner + '.' + expression.text;
}

std::string spelled(const Expression& expression) {
  const std::vector<Expression>& parts = expression.operands;
  switch (expression.kind) {
    case Form::string: return '\'' + expression.text + '\'';
    case Form::member: return spelled(parts[0]) + '.' + expression.text;
    case Form::index: return fmt::format("{}[{}]", spelled(parts[0]), spelled(parts[1]));
    case Form::call: return fmt::format("{}({})", spelled(parts[0]), spelled_list(parts, 1));
    case Form::list: return '[' + spelled_list(parts, 0) + ']';
    case Form::conditional:
      return fmt::format("{} ? {} : {}", spelled_operand(parts[0]), spelled(parts[1]), spelled(parts[2]));
    case Form::chain: {
      if (!expression.text.empty()) return expression.text;
      std::string text = spelled_operand(parts[0]);
      for (std::size_t i = 1; i < parts.size(); ++i)
        text += fmt::format(" {} {}", expression.names[i - 1].text, spelled_operand(parts[i]));
      return text;
    }
    default: return expression.text + (parts.empty() ? "" : spelled_operand(parts[0]));
  }
}

std::string tidied(const std::string& text) {
  std::string result;
  for (const char c : text) {
    if (!is_blank(c)) {
      result += c;
    } else if (!result.empty() && result.back() != ' ') {
      result += ' ';
    }
  }
  if (result.ends_with(' ')) result.pop_back();
  return result;
}

}  // namespace trawl::statechart
