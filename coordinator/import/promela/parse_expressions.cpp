#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "coordinator/import/promela/parser.hpp"

namespace trawl::promela {
namespace {

using Kind = Expression::Kind;
using Connective = Formula::Kind;

constexpr int prefix_level = -1;
constexpr int implication_level = 1;
constexpr int until_level = 4;

/// An operator of formulas. Its level is among those of `c_operator`.
struct LogicOperator {
  std::string_view text;
  int level;
  Connective connective;
};

constexpr auto logic_operators = std::to_array<LogicOperator>({
    {"->", implication_level, Connective::implication},
    {"<->", implication_level, Connective::equivalence},
    {"implies", implication_level, Connective::implication},
    {"equivalent", implication_level, Connective::equivalence},
    {"\\/", 2, Connective::disjunction},
    {"/\\", 3, Connective::conjunction},
    {"U", until_level, Connective::until},
    {"until", until_level, Connective::until},
    {"stronguntil", until_level, Connective::until},
    {"W", until_level, Connective::weak_until},
    {"weakuntil", until_level, Connective::weak_until},
    {"V", until_level, Connective::release},
    {"release", until_level, Connective::release},
    {"[]", prefix_level, Connective::always},
    {"always", prefix_level, Connective::always},
    {"<>", prefix_level, Connective::eventually},
    {"eventually", prefix_level, Connective::eventually},
    {"X", prefix_level, Connective::next},
    {"next", prefix_level, Connective::next},
});

const LogicOperator* logic_operator(const Token& token, Parser::Dialect dialect) {
  if (dialect == Parser::Dialect::plain) return nullptr;
  if (dialect == Parser::Dialect::implications && token.kind == Token::Kind::name) return nullptr;
  const auto* found = std::ranges::find(logic_operators, token.text, &LogicOperator::text);
  return found == logic_operators.end() ? nullptr : found;
}

constexpr auto built_in_values = std::to_array<std::pair<std::string_view, Kind>>({
    {"_", Kind::discard},
    {"timeout", Kind::timeout},
    {"_pid", Kind::pid},
    {"_nr_pr", Kind::process_count},
    {"_last", Kind::last},
    {"np_", Kind::no_progress},
});

constexpr auto built_in_functions = std::to_array<std::pair<std::string_view, Kind>>({
    {"len", Kind::length},
    {"empty", Kind::length},
    {"nempty", Kind::length},
    {"full", Kind::full},
    {"nfull", Kind::full},
    {"enabled", Kind::enabled},
    {"pc_value", Kind::location_number},
    {"get_priority", Kind::priority},
});

}  // namespace

ExpressionId Parser::expression() { return plain_value(binary()); }

ExpressionId Parser::binary(int weakest) {
  const std::size_t start = in_.mark();
  ExpressionId left = remember_text(unary(), start);
  while (true) {
    const Token token = in_.peek();
    const LogicOperator* logic = logic_operator(token, dialect_);
    const auto op = c_operator(token.text);
    if (logic != nullptr && logic->level >= weakest) {
      in_.take();
      left = connect(logic->connective, {left, binary(logic->level + 1)}, token.position);
    } else if (op && op->level >= weakest && (token.text != "-" || continues("-"))) {
      in_.take();
      left = joined(*op, left, binary(op->level + 1), token.position);
    } else {
      return left;
    }
    remember_text(left, start);
  }
}

ExpressionId Parser::joined(const Operator& op, ExpressionId left, ExpressionId right, Position position) {
  if (op.op != Op::logical_and && op.op != Op::logical_or) {
    return op.swaps ? arithmetic(op.op, right, left, position) : arithmetic(op.op, left, right, position);
  }
  const bool both = op.op == Op::logical_and;
  if ((*program_)[left].kind == Kind::formula || (*program_)[right].kind == Kind::formula) {
    return connect(both ? Connective::conjunction : Connective::disjunction, {left, right}, position);
  }
  // Long chains stay flat, so that they do not count as nesting.
  const Kind kind = both ? Kind::all : Kind::any;
  Expression& chain = program_->expressions[left];
  if (chain.kind != kind) return make({.kind = kind, .operands = {left, right}, .position = position});
  chain.operands.push_back(plain_value(right));
  chain.depth = std::max(chain.depth, (*program_)[right].depth + 1);
  return left;
}

ExpressionId Parser::unary() {
  const Position position = in_.position();
  const Nesting nesting(depth_, model_->sources, position);
  const LogicOperator* logic = logic_operator(in_.peek(), dialect_);
  if (logic != nullptr && logic->level == prefix_level) {
    in_.take();
    return connect(logic->connective, {binary(until_level + 1)}, position);
  }
  if (!in_.is("!") && !in_.is("!!") && !in_.is("-") && !in_.is("~")) return primary();

  const std::string_view symbol = in_.take().text;
  const std::size_t start = in_.mark();
  const ExpressionId operand = remember_text(unary(), start);
  if (symbol[0] != '!')
    return arithmetic(Op::subtract, constant(symbol == "-" ? 0 : -1, position), operand, position);
  if ((*program_)[operand].kind == Kind::formula) {
    return symbol == "!" ? connect(Connective::negation, {operand}, position) : operand;
  }
  return arithmetic(symbol == "!" ? Op::equal : Op::not_equal, operand, constant(0, position), position);
}

ExpressionId Parser::primary() {
  const Token token = in_.peek();
  if (token.kind == Token::Kind::number) {
    std::uint32_t value = 0;
    const char* end = token.text.data() + token.text.size();
    const auto [stop, error] = std::from_chars(token.text.data(), end, value);
    if (stop != end) in_.expected("a decimal number");
    if (error != std::errc()) fail(token.position, "this number does not fit in 32 bits");
    in_.take();
    return constant(static_cast<std::int32_t>(value), token.position);
  }
  if (token.kind == Token::Kind::character) {
    const std::string text = unquoted(in_.take().text);
    if (text.size() != 1) fail(token.position, "these quotes must hold one character");
    return constant(static_cast<unsigned char>(text[0]), token.position);
  }
  if (in_.accept("true") || in_.accept("skip")) return constant(1, token.position);
  if (in_.accept("false")) return constant(0, token.position);
  if (in_.is("(")) return parenthesised();
  if (in_.is("run")) return run();
  const ExpressionId special = built_in();
  return special == none<ExpressionId> ? named() : special;
}

ExpressionId Parser::parenthesised() {
  const Position position = in_.take().position;
  ++open_brackets_;
  ExpressionId result = binary();
  const Expression inner = (*program_)[result];
  // In a formula, the arrow of a conditional has been read as an implication.
  if (inner.connective == Connective::implication && in_.accept(":")) {
    const ExpressionId otherwise = expression();
    result = make({.kind = Kind::conditional,
                   .operands = {inner.operands[0], inner.operands[1], otherwise},
                   .position = position});
  } else if (in_.accept("->")) {
    const ExpressionId then = expression();
    in_.expect(":");
    result =
        make({.kind = Kind::conditional, .operands = {result, then, expression()}, .position = position});
  }
  --open_brackets_;
  in_.expect(")");
  return result;
}

// `none` if the next token names nothing that is built in.
ExpressionId Parser::built_in() {
  const Token word = in_.peek();
  const Position position = word.position;
  if ((word.text == "_pid" || word.text == "_priority") && !in_record_ &&
      (process_ == none<ProcessId> || process().kind != Process::Kind::proctype)) {
    fail(position, fmt::format("'{}' has a value only inside a process", word.text));
  }
  program_->has_priorities |= word.text == "_priority" || word.text == "get_priority";
  if (in_.accept("_priority")) {
    const ExpressionId pid = make({.kind = Kind::pid, .position = position});
    return make({.kind = Kind::priority, .operands = {pid}, .position = position});
  }
  for (const auto& [text, kind] : built_in_values) {
    if (in_.accept(text)) return make({.kind = kind, .position = position});
  }
  for (const auto& [text, kind] : built_in_functions) {
    if (!in_.accept(text)) continue;
    in_.expect("(");
    const ExpressionId operand = enclosed_expression();
    in_.expect(")");
    if (kind == Kind::length || kind == Kind::full) channel(operand);
    const ExpressionId call = make({.kind = kind, .operands = {operand}, .position = position});
    if (text != "empty" && text != "nempty" && text != "nfull") return call;
    return arithmetic(text == "nempty" ? Op::not_equal : Op::equal, call, constant(0, position), position);
  }
  return none<ExpressionId>;
}

ExpressionId Parser::named() {
  if (at_remote_reference()) return remote_reference();
  if (const ExpressionId embedded = embedded_expression(); embedded != none<ExpressionId>) return embedded;
  const auto mtype = mtype_names_.find(in_.peek().text);
  if (mtype != mtype_names_.end()) {
    Expression value = mtype->second;
    value.position = in_.take().position;
    return make(std::move(value));
  }
  const ExpressionId variable = reference(place());
  return (in_.is("?") || in_.is("??")) && in_.is("[", 1) ? poll(variable) : variable;
}

// A symbol that could also start a statement does so after a line break.
bool Parser::continues(std::string_view symbol) const {
  return in_.is(symbol) &&
         (open_brackets_ > 0 || (process_ == none<ProcessId> && !in_record_) || !in_.on_new_line());
}

ExpressionId Parser::make(Expression expression) {
  for (const ExpressionId operand : expression.operands) {
    if (expression.kind != Kind::poll) plain_value(operand);
    expression.depth = std::max(expression.depth, (*program_)[operand].depth + 1);
  }
  check_nesting(expression.depth, max_code_nesting, "operators", model_->sources, expression.position);
  check_count(program_->expressions.size(), max_tokens, "expressions", model_->sources, expression.position);
  return program_->expressions.add(std::move(expression));
}

ExpressionId Parser::constant(std::int32_t value, Position position) {
  return make({.value = value, .position = position});
}

ExpressionId Parser::arithmetic(Op op, ExpressionId left, ExpressionId right, Position position) {
  return make({.kind = Kind::binary, .op = op, .operands = {left, right}, .position = position});
}

ExpressionId Parser::connect(Connective connective, std::vector<ExpressionId> operands, Position position) {
  return make({.kind = Kind::formula,
               .connective = connective,
               .operands = std::move(operands),
               .position = position});
}

ExpressionId Parser::remember_text(ExpressionId id, std::size_t mark) {
  constexpr std::size_t most_tokens = 200;
  Expression& part = program_->expressions[id];
  if (dialect_ == Dialect::temporal) {
    part.text = in_.mark() - mark <= most_tokens ? in_.text_since(mark)
                                                 : "the formula at " + model_->sources.where(part.position);
  }
  return id;
}

ExpressionId Parser::plain_value(ExpressionId id) const {
  const Expression& part = (*program_)[id];
  if (part.kind == Kind::record) fail(part.position, "a record is not a value here; name one of its fields");
  if (part.kind == Kind::run) fail(part.position, "'run' must be a whole statement, or all that is assigned");
  if (part.kind == Kind::discard) fail(part.position, "'_' can be written but not read");
  return id;
}

}  // namespace trawl::promela
