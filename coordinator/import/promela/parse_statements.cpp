#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "coordinator/import/promela/parser.hpp"

namespace trawl::promela {
namespace {

using Kind = Statement::Kind;

bool at_end_of_sequence(const Cursor& in) {
  return in.is("}") || in.is("::") || in.is("fi") || in.is("od") || in.at_end();
}

bool skip_separators(Cursor& in) {
  const std::size_t start = in.mark();
  while (in.accept(";") || in.accept("->")) continue;
  return in.mark() != start;
}

/// The braces around a body or an escape of `unless` make no control point.
Sequence without_braces(const Program& program, StatementId id) {
  const Statement& statement = program[id];
  return statement.kind == Kind::block && statement.labels.empty() ? statement.parts[0] : Sequence{id};
}

}  // namespace

Sequence Parser::braces() {
  const Position position = in_.expect("{").position;
  scopes_.push_back({.number = ++scope_count_});
  leading_ = false;
  Sequence body = sequence();
  in_.expect("}");
  scopes_.pop_back();
  if (body.empty()) fail(position, "these braces hold no statement");
  return body;
}

Sequence Parser::sequence() {
  Sequence out;
  skip_separators(in_);
  while (!at_end_of_sequence(in_)) {
    step(out);
    const std::string_view last = in_.previous().text;
    const bool closed = last == "}" || last == "else" || last == "fi" || last == "od";
    if (!skip_separators(in_) && !closed && !in_.on_new_line() && !at_end_of_sequence(in_)) {
      in_.expected("';' after the statement");
    }
  }
  return out;
}

void Parser::step(Sequence& out) {
  if (at_declaration()) return declaration(out);
  if (embedded_declaration()) return;
  if (in_.accept("xr") || in_.accept("xs")) {
    do {
      channel(reference(place()));
    } while (in_.accept(","));
    return;
  }
  leading_ = false;
  StatementId id = statement(out);
  if (in_.accept("unless")) id = unless(id, out);
  out.push_back(id);
}

StatementId Parser::unless(StatementId body, Sequence& out) {
  const StatementId escape = statement(out);
  Statement& first = program_->statements[body];
  const Position position = first.position;
  const bool in_braces =
      first.kind == Kind::block || first.kind == Kind::atomic || first.kind == Kind::d_step;
  const Labels lifted = in_braces ? std::exchange(first.labels, {}) : Labels{};
  const StatementId whole =
      add({.kind = Kind::unless,
           .parts = {without_braces(*program_, body), without_braces(*program_, escape)},
           .position = position});
  if (lifted.empty()) return whole;
  return add({.kind = Kind::block, .parts = {{whole}}, .labels = lifted, .position = position});
}

// What a shorthand needs first goes to `out`; the statement itself does not.
StatementId Parser::statement(Sequence& out) {
  const Nesting nesting(depth_, model_->sources, in_.position());
  Labels before = labels();
  const std::size_t start = in_.mark();
  const Position position = in_.position();
  Statement result;
  if (!before.empty() && (at_end_of_sequence(in_) || in_.is(";") || in_.is("->"))) {
    const Position label = program_->labels[before.back()].position;
    result = {.subject = constant(1, label), .text = "skip", .position = label, .written = false};
  } else if (in_.is("if") || in_.is("do")) {
    result = options();
  } else if (in_.is("{")) {
    result = compound(Kind::block);
  } else if (in_.accept("atomic")) {
    result = compound(Kind::atomic);
  } else if (in_.accept("d_step")) {
    result = compound(Kind::d_step);
  } else if (in_.is("for")) {
    if (!before.empty()) warn(position, "as in Spin, the label marks the loop after its counter is set");
    result = for_loop(out);
  } else if (in_.is("select")) {
    result = select(out, before);
  } else {
    result = inlines_.contains(in_.peek().text) ? inline_call(none<ExpressionId>) : simple_statement();
    result.text = in_.text_since(start);
  }
  if (result.position.line == 0) result.position = position;
  result.labels = std::move(before);
  const bool jumps = result.kind == Kind::jump;
  const StatementId id = add(std::move(result));
  if (jumps) jumps_.push_back({.scopes = scope_numbers(), .jump = id});
  return id;
}

Parser::Labels Parser::labels() {
  Labels found;
  while (in_.is(":", 1) && !at_type() && !at_remote_reference()) {
    const Token title = name("a statement");
    in_.take();
    std::vector<LabelUse>& same_name = exports_[process_].labels[std::string(title.text)];
    LabelUse use{.scopes = scope_numbers(),
                 .label = program_->labels.add({std::string(title.text), title.position})};
    if (std::ranges::count(same_name, use.scopes, &LabelUse::scopes) > 0) {
      fail(title.position, fmt::format("there is already a label '{}'", title.text));
    }
    found.push_back(use.label);
    same_name.push_back(std::move(use));
  }
  if (at_declaration()) fail(in_.position(), "a declaration cannot stand here");
  return found;
}

Statement Parser::options() {
  const Token opening = in_.take();
  Statement result{.kind = opening.text == "if" ? Kind::selection : Kind::loop};
  do {
    in_.expect("::");
    result.parts.push_back(sequence());
    if (result.parts.back().empty()) in_.expected("a statement");
  } while (in_.is("::"));
  const std::string_view closing = result.kind == Kind::selection ? "fi" : "od";
  if (!in_.accept(closing)) {
    in_.expected(
        fmt::format("'{}' to close the '{}' of line {}", closing, opening.text, opening.position.line));
  }
  return result;
}

Statement Parser::compound(Kind kind) { return {.kind = kind, .parts = {braces()}}; }

Statement Parser::simple_statement() {
  const Position position = in_.position();
  if (at_embedded_statement()) return embedded_statement();
  if (in_.accept("else")) return {.kind = Kind::otherwise};
  if (in_.accept("break")) return {.kind = Kind::leave};
  if (in_.accept("goto")) return {.kind = Kind::jump, .name = std::string(name("a label").text)};
  if (in_.accept("assert")) return {.kind = Kind::assertion, .subject = expression()};
  if (in_.is("printf") || in_.is("printm")) return print();
  if (in_.accept("return")) {
    if (inline_results_.empty() || inline_results_.back() == none<ExpressionId>) {
      fail(position, "'return' needs an inline that is called as 'variable = name(...)'");
    }
    return assignment(inline_results_.back(), binary());
  }
  if (in_.accept("set_priority")) {
    program_->has_priorities = true;
    in_.expect("(");
    const ExpressionId pid = enclosed_expression();
    in_.expect(",");
    const ExpressionId level = enclosed_expression();
    in_.expect(")");
    return {.kind = Kind::set_priority, .arguments = {pid, level}};
  }
  return after_expression(binary());
}

Statement Parser::print() {
  const bool formatted = in_.take().text == "printf";
  in_.expect("(");
  if (formatted && in_.peek().kind != Token::Kind::string) in_.expected("a format in quotes");
  Statement result{.kind = Kind::print, .name = formatted ? "" : "%e"};
  while (formatted && in_.peek().kind == Token::Kind::string) result.name += unquoted(in_.take().text);
  if (!formatted) result.arguments.push_back(enclosed_expression());
  while (formatted && in_.accept(",")) result.arguments.push_back(enclosed_expression());
  in_.expect(")");
  return result;
}

Statement Parser::after_expression(ExpressionId first) {
  const Position position = in_.position();
  if (in_.accept("="))
    return inlines_.contains(in_.peek().text) ? inline_call(first) : assignment(first, binary());
  if (in_.is("++") || in_.is("--")) {
    const Op op = in_.take().text == "++" ? Op::add : Op::subtract;
    return assignment(first, arithmetic(op, first, constant(1, position), position));
  }
  if (continues("!") || continues("!!") || in_.is("?") || in_.is("??")) return communication(channel(first));
  if ((*program_)[first].kind == Expression::Kind::run) return assignment(none<ExpressionId>, first);
  return {.subject = plain_value(first)};
}

Statement Parser::communication(ExpressionId channel) {
  const std::string_view symbol = in_.take().text;
  Statement result{.kind = symbol[0] == '!' ? Kind::send : Kind::receive,
                   .subject = channel,
                   .by_content = symbol.size() == 2};
  result.copies = result.kind == Kind::receive && in_.accept("<");
  if (result.kind == Kind::send && process().kind == Process::Kind::proctype) {
    values(result.arguments);
    if (continues("(")) enclosed_values(result.arguments);
  } else {
    patterns(result.arguments);
  }
  if (result.copies) in_.expect(">");
  return result;
}

// With no target, `value` is a `run`.
Statement Parser::assignment(ExpressionId target, ExpressionId value) {
  if (target != none<ExpressionId>) {
    const Expression& stored = (*program_)[target];
    if (stored.kind == Expression::Kind::priority) {
      return {.kind = Kind::set_priority, .arguments = {stored.operands[0], plain_value(value)}};
    }
    if (stored.kind != Expression::Kind::discard &&
        (*program_)[plain_value(target)].kind != Expression::Kind::variable) {
      fail(stored.position, "only a variable can be assigned");
    }
  }
  const Expression& source = (*program_)[value];
  if (source.kind != Expression::Kind::run) {
    return {.kind = Kind::assign, .subject = target, .arguments = {plain_value(value)}};
  }
  return {.kind = Kind::run,
          .subject = target,
          .arguments = source.operands,
          .priority = source.value,
          .name = source.text};
}

StatementId Parser::add(Statement statement) {
  const Kind kind = statement.kind;
  const bool communicates = kind == Kind::send || kind == Kind::receive;
  if (process().kind == Process::Kind::claim) {
    if (communicates || kind == Kind::run || kind == Kind::set_priority) {
      fail(statement.position, "a claim only watches: it cannot send, receive or control processes");
    }
    if (kind == Kind::assign) warn(statement.position, "this claim changes the state that it watches");
  } else if (process().kind != Process::Kind::proctype) {
    if (!communicates && (kind < Kind::jump || kind > Kind::block)) {
      fail(statement.position, "a trace holds only sends, receives and control flow");
    }
    for (ExpressionId& pattern : statement.arguments) pattern = as_test(pattern);
  }
  statement.owner = process_;
  return program_->statements.add(std::move(statement));
}

std::vector<std::uint32_t> Parser::scope_numbers() const {
  std::vector<std::uint32_t> numbers;
  numbers.reserve(scopes_.size());
  for (const Scope& scope : scopes_) numbers.push_back(scope.number);
  return numbers;
}

}  // namespace trawl::promela
