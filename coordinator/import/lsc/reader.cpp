#include "coordinator/import/lsc/reader.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "common/model/arithmetic.hpp"
#include "common/source/limits.hpp"

namespace trawl::lsc {
namespace {

using Kind = Expression::Kind;

constexpr std::size_t max_intervals = 250;
constexpr std::size_t max_digits = 18;

struct Operator {
  std::string_view symbol;
  Op op;
  int level;
  bool swapped = false;
};

constexpr int comparing = 3;
/// A symbol comes before those that it starts with.
constexpr std::array<Operator, 13> operators{{{"||", Op::logical_or, 1},
                                              {"&&", Op::logical_and, 2},
                                              {"==", Op::equal, comparing},
                                              {"!=", Op::not_equal, comparing},
                                              {"<=", Op::less_equal, comparing},
                                              {">=", Op::less_equal, comparing, true},
                                              {"<", Op::less, comparing},
                                              {">", Op::less, comparing, true},
                                              {"+", Op::add, 4},
                                              {"-", Op::subtract, 4},
                                              {"*", Op::multiply, 5},
                                              {"/", Op::divide, 5},
                                              {"%", Op::remainder, 5}}};

bool is_integer(const Expression& value) {
  return value.kind == Kind::constant && value.sort == Sort::integer;
}

/// The numbers n for which `n op value` holds, or with `mirrored`, `value op n`.
Instances solutions(Op op, std::int64_t value, bool mirrored) {
  value = std::clamp<std::int64_t>(value, -1, max_instance + 1);
  if (op == Op::equal) return Instances::only(value);
  if (op == Op::not_equal) return ~Instances::only(value);
  const Instances above = Instances::from((op == Op::less) == mirrored ? value + 1 : value);
  return mirrored ? above : ~above;
}

/// `whole` as a test of one index, if it is one.
std::optional<Expression> as_member(const Expression& whole) {
  const Expression& left = whole.operands[0];
  const Expression& right = whole.operands[1];
  Expression member{.kind = Kind::member, .sort = Sort::boolean, .id = left.id};
  if (whole.op == Op::logical_and || whole.op == Op::logical_or) {
    if (left.kind != Kind::member || right.kind != Kind::member || left.id != right.id) return std::nullopt;
    member.instances =
        whole.op == Op::logical_and ? left.instances & right.instances : left.instances | right.instances;
  } else if (left.kind == Kind::index && is_integer(right)) {
    member.instances = solutions(whole.op, right.value, false);
  } else if (right.kind == Kind::index && is_integer(left)) {
    member.id = right.id;
    member.instances = solutions(whole.op, left.value, true);
  } else {
    return std::nullopt;
  }
  return member;
}

Expression simplified(Expression whole) {
  if (whole.sort == Sort::boolean) return as_member(whole).value_or(whole);
  if (!std::ranges::all_of(whole.operands, is_integer)) return whole;
  const auto value = apply(whole.op, whole.operands[0].value, whole.operands[1].value);
  return value ? constant_expression(*value) : whole;
}

}  // namespace

Expression constant_expression(std::int64_t value, Sort sort) { return {.sort = sort, .value = value}; }

std::optional<Expression> Reader::meaning(const std::string& name) const {
  const auto named = [&](Kind kind, Sort sort, std::size_t id) {
    return Expression{.kind = kind, .sort = sort, .id = id};
  };
  if (name == "true" || name == "false") return constant_expression(name == "true", Sort::boolean);
  if (const auto found = charts_->constants.find(name); found != charts_->constants.end())
    return found->second;
  if (const std::size_t id = place_of(charts_->variables, name); id != absent)
    return named(Kind::global, charts_->variables[id].type.sort, id);
  if (chart_ == nullptr) return std::nullopt;
  if (name == "Time") return named(Kind::time, Sort::rational, 0);
  if (const std::size_t id = place_of(chart_->indices, name); id != absent)
    return named(Kind::index, Sort::integer, id);
  if (const std::size_t id = place_of(chart_->locals, name); id != absent)
    return named(Kind::local, chart_->locals[id].type.sort, id);
  return std::nullopt;
}

bool Reader::sees_lone_name() const {
  Scanner ahead = *this;  // NOLINT(cppcoreguidelines-slicing)
  return !next_name().empty() && ahead.accept(next_name()) && (ahead.sees(",") || ahead.sees(")"));
}

void Reader::require(const Expression& value, Sort sort) const {
  if (value.sort == sort || (value.sort == Sort::integer && sort == Sort::rational)) return;
  const char* wanted = sort == Sort::boolean   ? "true or false"
                       : sort == Sort::integer ? "an integer"
                                               : "a number";
  fail(value.position, fmt::format("expected {} here", wanted));
}

void Reader::require(const Expression& value, const Type& type) const {
  require(value, type.sort);
  if (is_integer(value) && !type.range.contains(value.value))
    fail(value.position, fmt::format("{} is not in {}..{}", value.value, type.range.low, type.range.high));
}

Expression Reader::operation(std::string_view symbol, Expression left, Expression right) const {
  const Operator& how = *std::ranges::find(operators, symbol, &Operator::symbol);
  const bool equality = how.op == Op::equal || how.op == Op::not_equal;
  const bool on_truths = how.level < comparing || (equality && left.sort == Sort::boolean);
  const Sort operands = on_truths ? Sort::boolean : how.op == Op::remainder ? Sort::integer : Sort::rational;
  require(left, operands);
  require(right, operands);

  std::string text = fmt::format("{} {} {}", left.text, symbol, right.text);
  const Position position = left.position;
  const Sort sort = how.level <= comparing ? Sort::boolean : std::max(left.sort, right.sort);
  if (how.swapped) std::swap(left, right);
  Expression whole{.kind = Kind::operation, .sort = sort, .op = how.op};
  whole.operands.push_back(std::move(left));
  whole.operands.push_back(std::move(right));
  whole = simplified(std::move(whole));
  whole.text = std::move(text);
  whole.position = position;
  return whole;
}

Expression Reader::expression() {
  terms_ = 0;
  return binary(1);
}

Expression Reader::condition() {
  Expression value = expression();
  require(value, Sort::boolean);
  return value;
}

Expression Reader::binary(int least) {
  for (Expression left = unary();;) {
    const auto* how = std::ranges::find_if(operators, [&](const Operator& one) { return sees(one.symbol); });
    if (how == operators.end() || how->level < least || sees("->") || sees("-->")) return left;
    accept(how->symbol);
    Expression right = binary(how->level + 1);
    left = operation(how->symbol, std::move(left), std::move(right));
  }
}

Expression Reader::unary() {
  const Position start = position();
  if (std::cmp_greater(++terms_, max_code_nesting))
    fail(start, fmt::format("more than {} terms in an expression", max_code_nesting));
  Expression value;
  if (accept("-")) {
    Expression operand = unary();
    const std::string text = '-' + operand.text;
    value = operation("-", constant_expression(0), std::move(operand));
    value.text = text;
  } else if (accept("!")) {
    value = unary();
    require(value, Sort::boolean);
    const std::string text = '!' + value.text;
    if (value.kind == Kind::member) {
      value.instances = ~value.instances;
    } else {
      value = {.kind = Kind::operation, .sort = Sort::boolean, .op = Op::logical_not, .operands = {value}};
    }
    value.text = text;
  } else {
    value = primary();
  }
  value.position = start;
  return value;
}

Expression Reader::primary() {
  const Position start = position();
  if (accept("(")) {
    Expression inner = binary(1);
    expect(")");
    inner.text = '(' + inner.text + ')';
    return inner;
  }
  if (next_name().empty()) return number();
  const std::string word = name("a name");
  std::optional<Expression> value = meaning(word);
  if (!value && chart_ == nullptr) fail(start, fmt::format("'{}' is not declared", word));
  if (!value) fail(start, fmt::format("the variable '{}' is unbound: nothing before gives it a value", word));
  value->text = word;
  return *value;
}

std::string Reader::digits() {
  std::string text(next_digits());
  if (text.empty()) expected("a value");
  if (text.size() > max_digits)
    fail(position(), fmt::format("a number may have {} digits at most", max_digits));
  accept(text);
  return text;
}

Expression Reader::number() {
  const std::string whole = digits();
  if (sees("..") || !accept(".")) return {.value = std::stoll(whole), .text = whole};
  const std::string part = digits();
  return {.kind = Kind::fraction,
          .sort = Sort::rational,
          .digits = whole + part + "/1" + std::string(part.size(), '0'),
          .text = whole + '.' + part};
}

std::int64_t Reader::integer() {
  const Expression value = expression();
  if (!is_integer(value)) fail(value.position, "expected a constant integer here");
  return value.value;
}

std::int64_t Reader::instance() {
  const Position start = position();
  const std::int64_t value = integer();
  if (value < 0 || value > max_instance) fail(start, "instances are numbered from 0 to 10^18");
  return value;
}

Instances Reader::instances() {
  Instances set;
  expect("[");
  do {
    const Position start = position();
    const std::int64_t first = instance();
    Instances part = Instances::only(first);
    if (accept(".."))
      part = sees("]") || sees(",") ? Instances::from(first) : Instances::between(first, instance());
    if (part.empty()) fail(start, "this interval is empty");
    set = set | part;
    if (set.edges().size() > 2 * max_intervals)
      fail(start, fmt::format("more than {} intervals in a list", max_intervals));
  } while (accept(","));
  expect("]");
  return set;
}

std::size_t Reader::party() {
  const Position start = position();
  const std::string word = name("a lifeline");
  const std::size_t id = place_of(charts_->parties, word);
  if (id == absent)
    fail(start, fmt::format("unknown lifeline '{}': declare it with 'object' or 'class'", word));
  return id;
}

Expression parse_condition(const Sources& sources, FileId file, const Charts& charts) {
  Reader reader(sources, file, charts);
  Expression value = reader.condition();
  if (!reader.at_end()) reader.expected("the end of the condition");
  return value;
}

}  // namespace trawl::lsc
