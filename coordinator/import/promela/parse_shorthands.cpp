#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "coordinator/import/promela/parser.hpp"

namespace trawl::promela {
namespace {

using Kind = Statement::Kind;

/// Spin makes a `select` one step only up to this distance between its bounds.
constexpr std::int64_t widest_direct_select = 32;

}  // namespace

Statement Parser::inline_call(ExpressionId result) {
  const Token title = in_.take();
  Inline& definition = inlines_[title.text];
  const std::vector<std::vector<Token>> arguments = inline_arguments();
  if (definition.expanding) fail(title.position, fmt::format("inline '{}' calls itself", title.text));
  if (arguments.size() != definition.parameters.size()) {
    fail(title.position, fmt::format("inline '{}' takes {} arguments, not {}", title.text,
                                     definition.parameters.size(), arguments.size()));
  }

  std::vector<Token> tokens;
  bool in_c = false;  // As in Spin, parameters mean nothing there.
  int c_braces = 0;
  for (const Token& token : definition.body) {
    in_c |= token.text == "c_code" || token.text == "c_expr";
    if (in_c && token.text == "{") ++c_braces;
    if (in_c && token.text == "}") in_c = --c_braces > 0;
    const std::size_t index =
        in_c ? arguments.size()
             : std::ranges::find(definition.parameters, token.text) - definition.parameters.begin();
    const std::span<const Token> piece = index < arguments.size() ? arguments[index] : std::span(&token, 1);
    inlined_tokens_ += weight(piece);
    check_count(inlined_tokens_, max_tokens, "tokens come from inlines", model_->sources, title.position);
    for (Token each : piece) {
      each.row = token.row;
      each.position = token.position;
      tokens.push_back(each);
    }
    tokens[tokens.size() - piece.size()].spaced = token.spaced;
  }

  Cursor caller = std::exchange(in_, Cursor(model_->sources, ended(std::move(tokens), title.position)));
  definition.expanding = true;
  inline_results_.push_back(result);
  Statement block = compound(Kind::block);
  inline_results_.pop_back();
  definition.expanding = false;
  in_ = std::move(caller);
  return block;
}

std::vector<std::vector<Token>> Parser::inline_arguments() {
  in_.expect("(");
  std::vector<std::vector<Token>> arguments;
  while (!in_.accept(")")) {
    if (!arguments.empty()) in_.expect(",");
    std::vector<Token>& argument = arguments.emplace_back();
    for (int open = 0; open > 0 || !(in_.is(",") || in_.is(")")); argument.push_back(in_.take())) {
      if (in_.at_end() || in_.is(";") || in_.is("{") || in_.is("}")) in_.expected("')'");
      open += static_cast<int>(in_.is("(") || in_.is("[")) - static_cast<int>(in_.is(")") || in_.is("]"));
    }
    if (argument.empty()) in_.expected("an argument");
  }
  return arguments;
}

Statement Parser::for_loop(Sequence& out) {
  const Position position = in_.take().position;
  in_.expect("(");
  std::size_t start = in_.mark();
  const ExpressionId counter = reference(place());
  const std::string counter_text = in_.text_since(start);

  ExpressionId low = constant(0, position);
  ExpressionId high = low;
  std::string low_text = "0";
  std::string high_text;
  if (in_.accept("in")) {
    const Place whole = place();
    if (whole.member.length == 0) return for_messages(counter, counter_text, channel(reference(whole)), out);
    high = constant(static_cast<std::int32_t>(whole.member.length - 1), position);
    high_text = std::to_string(whole.member.length - 1);
  } else {
    if (!in_.accept(":")) in_.expected("':' or 'in'");
    start = in_.mark();
    low = enclosed_expression();
    low_text = in_.text_since(start);
    in_.expect("..");
    start = in_.mark();
    high = enclosed_expression();
    high_text = in_.text_since(start);
  }
  in_.expect(")");

  out.push_back(implied(assignment(counter, low), fmt::format("{} = {}", counter_text, low_text), position));
  const StatementId test = implied({.subject = arithmetic(Op::less_equal, counter, high, position)},
                                   fmt::format("{} <= {}", counter_text, high_text), position);
  return counted_loop({test}, counting(counter, counter_text, position));
}

// Each round takes the first message and sends it again.
Statement Parser::for_messages(ExpressionId message, const std::string& text, ExpressionId channel,
                               Sequence& out) {
  const Position position = in_.expect(")").position;
  const auto [entry, added] = message_counters_.try_emplace(scopes_.back().number);
  if (added) {
    const Leaf leaf{.name = "for", .type = {.bits = 16}, .position = position};
    entry->second =
        reference({.member = declare({.name = {.text = "for"}, .leaves = {leaf}}), .position = position});
  }
  const ExpressionId counter = entry->second;
  const ExpressionId length =
      make({.kind = Expression::Kind::length, .operands = {channel}, .position = position});
  std::vector<ExpressionId> fields;
  spread(message, fields);

  out.push_back(implied(assignment(counter, constant(0, position)), "for: start", position));
  Sequence round{implied({.subject = arithmetic(Op::less, counter, length, position)},
                         "for: a message is left", position),
                 implied({.kind = Kind::receive, .subject = channel, .arguments = fields},
                         "for: take " + text, position),
                 implied({.kind = Kind::send, .subject = channel, .arguments = fields},
                         "for: put back " + text, position)};
  return counted_loop(std::move(round), counting(counter, "for", position));
}

// Reads the body of a `for`, which goes between `round` and `increment`.
Statement Parser::counted_loop(Sequence round, StatementId increment) {
  const Position position = (*program_)[increment].position;
  in_.accept(";");
  const Sequence body = braces();
  round.insert(round.end(), body.begin(), body.end());
  round.push_back(increment);
  const Sequence done{implied({.kind = Kind::otherwise}, "else", position),
                      implied({.kind = Kind::leave}, "break", position)};
  return {.kind = Kind::loop, .parts = {round, done}, .written = false};
}

Statement Parser::select(Sequence& out, Labels& labels) {
  const Position position = in_.take().position;
  in_.expect("(");
  // Spin rewrites the text of a `select` of just this form, and reads any other as a loop.
  const bool literal = inline_results_.empty() && in_.peek().text.find('_') == std::string_view::npos &&
                       in_.is(":", 1) && in_.peek(2).kind == Token::Kind::number && in_.is("..", 3) &&
                       in_.peek(4).kind == Token::Kind::number && in_.is(")", 5);
  std::size_t start = in_.mark();
  const ExpressionId variable = reference(place());
  const std::string text = in_.text_since(start);
  in_.expect(":");
  start = in_.mark();
  const ExpressionId low = enclosed_expression();
  const std::string low_text = in_.text_since(start);
  in_.expect("..");
  start = in_.mark();
  const ExpressionId high = enclosed_expression();
  const std::string high_text = in_.text_since(start);
  in_.expect(")");

  const std::int64_t first = (*program_)[low].value;
  const std::int64_t last = (*program_)[high].value;
  if (literal && first > last) fail(position, "the range of this 'select' is empty");
  if (literal && last - first <= widest_direct_select) {
    Statement choice{.kind = Kind::selection, .written = false};
    for (std::int64_t value = first; value <= last; ++value) {
      const Statement pick = assignment(variable, constant(static_cast<std::int32_t>(value), position));
      choice.parts.push_back({implied(pick, fmt::format("{} = {}", text, value), position)});
    }
    return choice;
  }

  out.push_back(implied(assignment(variable, low), fmt::format("{} = {}", text, low_text), position));
  if (literal) program_->statements[out.back()].labels = std::exchange(labels, {});
  if (!labels.empty()) warn(position, "as in Spin, the label marks the choice after its variable is set");
  const Sequence further{implied({.subject = arithmetic(Op::less, variable, high, position)},
                                 fmt::format("{} < {}", text, high_text), position),
                         counting(variable, text, position)};
  const Sequence stop{implied({.kind = Kind::leave}, "break", position)};
  return {.kind = Kind::loop,
          .parts = literal ? std::vector{further, stop} : std::vector{stop, further},
          .written = false};
}

StatementId Parser::implied(Statement statement, std::string text, Position position) {
  statement.text = std::move(text);
  statement.position = position;
  statement.written = false;
  return add(std::move(statement));
}

StatementId Parser::counting(ExpressionId counter, const std::string& name, Position position) {
  const ExpressionId next = arithmetic(Op::add, counter, constant(1, position), position);
  return implied(assignment(counter, next), name + "++", position);
}

}  // namespace trawl::promela
