#include "coordinator/import/statechart/expressions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "coordinator/import/statechart/marks.hpp"

namespace trawl::statechart {
namespace {

using Form = Expression::Kind;
using Kind = Type::Kind;

/// Of constants and operations that are defined by one another.
constexpr std::size_t max_expansions = 16;
constexpr std::int64_t max_power = 64;

bool is_number(Kind kind) { return kind == Kind::boolean || kind == Kind::integer || kind == Kind::rational; }

bool is_connective(const Expression& expression) {
  return expression.kind == Form::chain &&
         (expression.names[0].text == "&&" || expression.names[0].text == "||");
}

bool is_comparison(const std::string& op) {
  return op == "==" || op == "!=" || op == "<" || op == "<=" || op == ">" || op == ">=";
}

std::string as_format(const std::string& text) {
  std::string format;
  for (const char c : text) format.append(c == '%' ? 2 : 1, c);
  return format;
}

}  // namespace

Value Expressions::plain(ExprId expr) {
  const Sort sort = out_.sort(expr);
  const Kind kind = sort == Sort::boolean    ? Kind::boolean
                    : sort == Sort::rational ? Kind::rational
                                             : Kind::integer;
  return {expr, kind, out_.boolean(true)};
}

std::optional<Value> Expressions::value(const Expression& expression) {
  const std::optional<Value> result = by_form(expression);
  if (result) out_.check_depth(result->expr, expression.position);
  return result;
}

std::optional<Value> Expressions::by_form(const Expression& expression) {
  out_.at(expression.position);
  switch (expression.kind) {
    case Form::integer: return plain(out_.number(expression.text, Sort::integer));
    case Form::rational: {
      const bool is_whole = out_.system.is_scxml && expression.text.find('/') == std::string::npos;
      return plain(out_.number(expression.text, is_whole ? Sort::integer : Sort::rational));
    }
    case Form::string: return data_.text(expression.text);
    case Form::name:
    case Form::member: return named(expression);
    case Form::index: return item(expression);
    case Form::unary: return unary(expression);
    case Form::chain: return chain(expression);
    case Form::conditional: return conditional(expression);
    case Form::call: return call(expression);
    default: return std::nullopt;
  }
}

std::optional<ExprId> Expressions::tested(const Expression& expression, const std::optional<Value>& known) {
  if (const auto slot = data_.find(chart_, path_of(expression));
      slot && slot->name.starts_with(parameter_prefix))
    out_.facts.charts[chart_].tested.insert(slot->name);
  return known ? std::optional(out_.all({known->defined, known->expr})) : std::nullopt;
}

std::optional<ExprId> Expressions::truth(const Expression& expression) {
  const bool negates = expression.kind == Form::unary && expression.text == "!";
  if (!negates && !is_connective(expression)) return tested(expression, value(expression));
  std::vector<ExprId> parts;
  for (const Expression& operand : expression.operands) {
    if (const std::optional<ExprId> part = truth(operand)) parts.push_back(*part);
  }
  if (parts.size() < expression.operands.size()) return std::nullopt;
  if (negates) return out_.negation(parts[0]);
  return expression.names[0].text == "&&" ? out_.all(parts) : out_.any(parts);
}

std::optional<Value> Expressions::datum(const Slot& slot, ExprId index) {
  if (slot.name.starts_with(parameter_prefix)) parameters_.insert(slot.name);
  const std::optional<Value> loaded = data_.load(slot, index);
  blind_ |= !loaded;
  if (!loaded) culprit_ = slot.name;
  return loaded;
}

std::optional<Value> Expressions::named(const Expression& expression) {
  const std::string path = path_of(expression);
  if (const auto slot = data_.find(chart_, path)) return datum(*slot, none<ExprId>);
  if (path == "true" || path == "TRUE" || path == "True") return plain(out_.boolean(true));
  if (path == "false" || path == "FALSE" || path == "False") return plain(out_.boolean(false));
  if (out_.system.is_scxml && (path == "undefined" || path == "null"))
    return Value{out_.constant(0), Kind::unknown, out_.boolean(false)};
  if (expression.kind == Form::member && expression.text == "length") {
    const auto array = data_.find(chart_, path_of(expression.operands[0]));
    if (array && data_.type(*array).length > 0 && data_.type(*array).kind != Kind::mixed)
      return plain(out_.constant(data_.type(*array).length));
  }
  // A constant, or an operation that is one `return`.
  const Chart& chart = out_.system.charts[chart_];
  const Expression* meaning = chart.constants.contains(path) ? &chart.constants.at(path) : nullptr;
  if (meaning == nullptr || expanding_.size() > max_expansions || !expanding_.insert(path).second) {
    culprit_ = path;
    return std::nullopt;
  }
  if (!expanded_.contains(path)) expanded_[path] = value(*meaning);
  expanding_.erase(path);
  return expanded_[path];
}

std::optional<Value> Expressions::item(const Expression& expression) {
  const auto slot = data_.find(chart_, path_of(expression.operands[0]));
  const std::optional<Value> index = value(expression.operands[1]);
  return slot && index && index->kind == Kind::integer ? datum(*slot, index->expr) : std::nullopt;
}

std::optional<Value> Expressions::unary(const Expression& expression) {
  if (expression.text == "!") {
    const std::optional<ExprId> result = truth(expression);
    return result ? std::optional(plain(*result)) : std::nullopt;
  }
  suggest(expression.operands[0], Kind::integer);
  const std::optional<Value> operand = value(expression.operands[0]);
  if (!operand || !is_number(operand->kind)) return std::nullopt;
  if (expression.text == "~") return combine("-", plain(out_.constant(-1)), *operand);
  return combine(expression.text, plain(out_.constant(0)), *operand);
}

std::optional<Value> Expressions::connective(const Expression& expression) {
  std::vector<ExprId> parts;
  for (const Expression& operand : expression.operands) {
    const std::optional<Value> known = is_connective(operand) ? std::nullopt : value(operand);
    // In ECMAScript, these give one of their operands.
    if (out_.system.is_scxml && known && known->kind != Kind::boolean) return std::nullopt;
    if (const auto part = is_connective(operand) ? truth(operand) : tested(operand, known))
      parts.push_back(*part);
  }
  if (parts.size() < expression.operands.size()) return std::nullopt;
  return plain(expression.names[0].text == "&&" ? out_.all(parts) : out_.any(parts));
}

std::optional<Value> Expressions::chain(const Expression& expression) {
  if (is_connective(expression)) return connective(expression);
  const std::vector<Expression>& operands = expression.operands;
  std::optional<Value> result = value(operands[0]);
  for (std::size_t i = 1; i < operands.size(); ++i) {
    const std::optional<Value> next = value(operands[i]);
    if (result) suggest(operands[i], result->kind);
    if (next && i == 1) suggest(operands[0], next->kind);
    for (const std::size_t side : {i - 1, i}) {
      const Expression& other = operands[2 * i - 1 - side];
      if (path_of(operands[side]) == event_name_datum && other.kind == Form::string)
        event_names_.insert(other.text);
    }
    result = result && next ? combine(expression.names[i - 1].text, *result, *next) : std::nullopt;
  }
  return result;
}

std::optional<Value> Expressions::combine(const std::string& op, const Value& left, const Value& right) {
  static const std::map<std::string, Op> operators{
      {"+", Op::add},       {"-", Op::subtract},    {"*", Op::multiply},     {"/", Op::divide},
      {"%", Op::remainder}, {"<<", Op::shift_left}, {">>", Op::shift_right}, {"&", Op::bit_and},
      {"|", Op::bit_or},    {"^", Op::bit_xor}};
  if (is_comparison(op)) return compare(op, left, right);
  if (op == "=>") return plain(out_.any({out_.negation(left.expr), right.expr}));
  const std::optional<std::string> start = data_.constant_text(left);
  const std::optional<std::string> end = data_.constant_text(right);
  if (op == "+" && start && end) return data_.text(*start + *end);
  const auto found = operators.find(op);
  if (found == operators.end() || !is_number(left.kind) || !is_number(right.kind)) return std::nullopt;
  if (found->second >= Op::remainder && std::max(left.kind, right.kind) == Kind::rational)
    return std::nullopt;
  const bool exact = op == "/" && out_.system.is_scxml;
  Value result = plain(
      out_.binary(found->second, exact ? out_.convert(left.expr, Sort::rational) : left.expr, right.expr));
  result.defined = out_.all({left.defined, right.defined});
  return result;
}

std::optional<Value> Expressions::compare(const std::string& op, Value left, Value right) {
  if (op == "==" || op == "!=") {
    if (left.kind == Kind::unknown) std::swap(left, right);
    ExprId equal = out_.negation(left.defined);
    if (right.kind != Kind::unknown) {
      if ((left.kind == Kind::text) != (right.kind == Kind::text)) return std::nullopt;
      equal = out_.all({left.defined, right.defined, out_.binary(Op::equal, left.expr, right.expr)});
      // Two variables that are undefined are equal. What is computed from one is NaN, which equals nothing.
      const auto is_variable = [&](const Value& side) {
        return out_.model().exprs[side.expr].op == Op::load;
      };
      if (is_variable(left) && is_variable(right))
        equal = out_.any({equal, out_.all({out_.negation(left.defined), out_.negation(right.defined)})});
    }
    return plain(op == "==" ? equal : out_.negation(equal));
  }
  if (!is_number(left.kind) || !is_number(right.kind)) return std::nullopt;
  if (op[0] == '>') std::swap(left, right);
  const ExprId ordered = out_.binary(op.size() == 1 ? Op::less : Op::less_equal, left.expr, right.expr);
  return plain(out_.all({left.defined, right.defined, ordered}));
}

std::optional<Value> Expressions::conditional(const Expression& expression) {
  const std::optional<ExprId> condition = truth(expression.operands[0]);
  const std::optional<Value> then = value(expression.operands[1]);
  const std::optional<Value> otherwise = value(expression.operands[2]);
  if (!condition || !then || !otherwise || (then->kind == Kind::text) != (otherwise->kind == Kind::text))
    return std::nullopt;
  return Value{out_.conditional(*condition, then->expr, otherwise->expr),
               std::max(then->kind, otherwise->kind),
               out_.conditional(*condition, then->defined, otherwise->defined)};
}

std::optional<Value> Expressions::call(const Expression& expression) {
  if (const std::optional<ExprId> seen = observer_(expression)) return plain(*seen);
  const std::string name = path_of(expression.operands[0]);
  if (expression.operands.size() == 1) return named(name_expression(name + "()", expression.position));
  std::vector<Value> arguments;
  for (std::size_t i = 1; i < expression.operands.size(); ++i) {
    if (const std::optional<Value> argument = value(expression.operands[i])) arguments.push_back(*argument);
  }
  if (arguments.size() + 1 < expression.operands.size()) return std::nullopt;
  const std::optional<Value> result = function(name, arguments);
  if (!result) culprit_ = name;
  return result;
}

std::optional<Value> Expressions::function(const std::string& name, const std::vector<Value>& arguments) {
  const Value& first = arguments[0];
  if (name == "empty" && arguments.size() == 1 && out_.system.is_scxml)
    return plain(
        out_.negation(first.kind == Kind::text ? out_.all({first.defined, first.expr}) : first.defined));
  if (!std::ranges::all_of(arguments, is_number, &Value::kind)) return std::nullopt;
  const std::string bare = name.starts_with("Math.")  ? name.substr(5)
                           : name.starts_with("std.") ? name.substr(4)
                                                      : name;
  const auto larger = [&](ExprId a, ExprId b) { return out_.conditional(out_.binary(Op::less, a, b), b, a); };
  const auto floor = [&](ExprId a) {
    const ExprId whole = out_.convert(a, Sort::integer);
    return out_.binary(Op::subtract, whole, out_.binary(Op::less, a, whole));
  };
  const auto minus = [&](ExprId a) { return out_.unary(Op::negate, a); };
  ExprId result = none<ExprId>;
  if (arguments.size() == 2) {
    const ExprId second = arguments[1].expr;
    if (bare == "max") result = larger(first.expr, second);
    const std::int64_t power =
        arguments[1].kind == Kind::integer ? out_.constant_value(second).value_or(-1) : -1;
    if (bare == "pow" && power >= 0 && power <= max_power) {
      result = out_.constant(1);
      for (std::int64_t i = 0; i < power; ++i) result = out_.binary(Op::multiply, result, first.expr);
    }
    if (bare == "min")
      result = out_.conditional(out_.binary(Op::less, second, first.expr), second, first.expr);
  } else if (arguments.size() == 1) {
    if (bare == "abs" || bare == "fabs") result = larger(first.expr, minus(first.expr));
    if (bare == "floor") result = floor(first.expr);
    if (bare == "ceil") result = minus(floor(minus(first.expr)));
    if (bare == "trunc") result = out_.convert(first.expr, Sort::integer);
  }
  if (result == none<ExprId>) return std::nullopt;
  return Value{result, plain(result).kind, out_.all({first.defined, arguments.back().defined})};
}

void Expressions::suggest(const Expression& expression, Kind kind) {
  if (!out_.system.is_scxml) return;
  const auto slot = data_.find(chart_, path_of(expression));
  if (slot && slot->name.starts_with(parameter_prefix) && kind != Kind::mixed)
    data_.widen(*slot, {.kind = kind});
}

std::vector<Expression> Expressions::items(const Expression& expression) {
  std::vector<Expression> found;
  const std::string path = path_of(expression);
  if (expression.kind == Form::list) {
    for (const Expression& operand : expression.operands) {
      for (Expression& inner : items(operand)) found.push_back(std::move(inner));
    }
  } else if (const auto slot = data_.find(chart_, path)) {
    for (std::uint32_t i = 0; i < data_.type(*slot).length && data_.type(*slot).kind != Kind::mixed; ++i) {
      const Expression index{
          .kind = Form::integer, .position = expression.position, .text = std::to_string(i)};
      found.push_back(
          {.kind = Form::index, .position = expression.position, .operands = {expression, index}});
    }
  } else if (!path.empty()) {
    for (const std::string& field : data_.fields(chart_, path)) {
      for (Expression& inner : items(name_expression(field, expression.position)))
        found.push_back(std::move(inner));
    }
  }
  return found.empty() ? std::vector{expression} : found;
}

Guard Expressions::guard(const Expression& expression, bool shared) {
  std::vector<StmtId> prelude;
  const ExprId condition = guessing(expression, shared, prelude);
  if (out_.bounds().may_fault(condition)) prelude.push_back(out_.give_up_if_unsure());
  return {out_.sequence(prelude), condition};
}

ExprId Expressions::guessing(const Expression& expression, bool shared, std::vector<StmtId>& prelude) {
  if (expression.kind == Form::unary && expression.text == "!")
    return out_.negation(guessing(expression.operands[0], shared, prelude));
  if (!is_connective(expression)) {
    blind_ = false;
    const std::optional<ExprId> known = truth(expression);
    return known ? *known : guess(expression, shared, prelude);
  }
  std::vector<ExprId> parts;
  parts.reserve(expression.operands.size());
  for (const Expression& operand : expression.operands) parts.push_back(guessing(operand, shared, prelude));
  return expression.names[0].text == "&&" ? out_.all(parts) : out_.any(parts);
}

// The guess is 0 until it is made, then 1 for true and 2 for false.
ExprId Expressions::guess(const Expression& expression, bool shared, std::vector<StmtId>& prelude) {
  const std::string text = spelled(expression);
  out_.warn(expression.position,
            fmt::format("the condition [{:.80}] is opaque, so it is a free choice", text));
  VarId guess = shared && guesses_.contains(text) ? guesses_.at(text) : none<VarId>;
  if (guess == none<VarId>) guess = out_.counter('[' + text + ']', 2, Role::scratch);
  if (shared) guesses_[text] = guess;
  const auto way = [&](bool holds) {
    const EventId told = out_.model().events.add({.name = free_choice_format(as_format(text), holds)});
    return out_.sequence({out_.set(guess, holds ? 1 : 2), out_.observe(told, {})});
  };
  const StmtId choose = out_.choice({way(true), way(false)});
  prelude.push_back(shared ? out_.when(out_.is(guess, 0), choose) : choose);
  // The chart's own data decide such a condition, so a choice may be one that no run makes.
  if (blind_ || may_act(expression)) prelude.push_back(out_.taint(expression.position));
  return out_.is(guess, 1);
}

bool Expressions::may_act(const Expression& expression) const {
  const Chart& chart = out_.system.charts[chart_];
  const std::string text = spelled(expression);
  const auto holds = [&](const std::string& part) { return text.find(part) != std::string::npos; };
  return chart.heeds_errors ||
         std::ranges::any_of(std::array{"++", "--", "+=", "-=", "*=", "/=", ":="}, holds) ||
         std::ranges::any_of(chart.procedures, [&](const auto& entry) { return holds(entry.first + '('); });
}

StmtId Expressions::forget_guesses() {
  std::vector<StmtId> steps;
  steps.reserve(guesses_.size());
  for (const auto& [text, guess] : guesses_) steps.push_back(out_.set(guess, 0));
  return out_.sequence(steps);
}

}  // namespace trawl::statechart
