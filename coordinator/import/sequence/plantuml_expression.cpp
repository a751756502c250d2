#include "coordinator/import/sequence/plantuml_expression.hpp"

#include <algorithm>
#include <array>

#include "common/source/limits.hpp"

namespace trawl::sequence {
namespace {

std::string truth(bool holds) { return holds ? "1" : "0"; }

class Evaluator {
 public:
  Evaluator(std::string_view text, const NameReader& read_name) : cursor_(text), read_name_(read_name) {}

  std::optional<std::string> whole() {
    const std::string value = chain(0);
    return broken_ || !cursor_.done() ? std::nullopt : std::optional(value);
  }

 private:
  std::string chain(std::size_t level) {
    static const std::array<std::vector<std::string_view>, 4> levels{
        {{"||"}, {"&&"}, {"==", "!=", "<=", ">=", "<", ">"}, {"+", "-"}}};
    if (level == levels.size()) return operand();
    std::string value = chain(level + 1);
    while (!broken_) {
      const auto op = std::ranges::find_if(levels.at(level), [&](auto mark) { return cursor_.accept(mark); });
      if (op == levels.at(level).end()) break;
      value = applied(*op, std::move(value), chain(level + 1));
    }
    return value;
  }

  std::string applied(std::string_view op, std::string left, const std::string& right) {
    if (op == "||") return truth(is_true(left) || is_true(right));
    if (op == "&&") return truth(is_true(left) && is_true(right));
    const std::optional<std::int64_t> a = literal_value(left);
    const std::optional<std::int64_t> b = literal_value(right);
    if (op == "+" || op == "-") {
      std::int64_t result = 0;
      if (!a || !b) {
        broken_ |= op == "-" || left.size() + right.size() > max_source_bytes;
        return std::move(left) + right;
      }
      broken_ |=
          op == "+" ? __builtin_add_overflow(*a, *b, &result) : __builtin_sub_overflow(*a, *b, &result);
      return std::to_string(result);
    }
    const std::strong_ordering order = a && b ? *a <=> *b : left <=> right;
    if (std::is_eq(order)) return truth(op == "==" || op == "<=" || op == ">=");
    return truth(op == "!=" || op[0] == (std::is_lt(order) ? '<' : '>'));
  }

  std::string operand() {
    for (const char* quote : {"\"", "'"}) {
      if (std::optional<std::string> text = cursor_.enclosed(quote, quote)) return *text;
    }
    const bool negates = cursor_.accept("!");
    if (negates || cursor_.accept("(")) {
      broken_ |= ++depth_ > max_code_nesting;
      if (broken_) return "";
      const std::string value = negates ? operand() : chain(0);
      --depth_;
      broken_ |= !negates && !cursor_.accept(")");
      return negates ? truth(!is_true(value)) : value;
    }
    const std::size_t before = cursor_.rest().size();
    std::string value = read_name_(cursor_);
    broken_ |= cursor_.rest().size() == before;
    return value;
  }

  LineCursor cursor_;
  const NameReader& read_name_;
  std::uint32_t depth_ = 0;
  bool broken_ = false;
};

}  // namespace

std::optional<std::string> evaluated(std::string_view text, const NameReader& read_name) {
  return Evaluator(text, read_name).whole();
}

std::optional<std::vector<std::string>> read_arguments(LineCursor& cursor) {
  LineCursor ahead = cursor;
  if (!ahead.touch("(")) return std::nullopt;
  std::vector<std::string> arguments(1);
  bool quoted = false;
  for (int depth = 0; quoted || depth > 0 || !ahead.touch(")");) {
    const char c = ahead.at();
    if (c == '\0') return std::nullopt;
    ahead.touch({&c, 1});
    quoted ^= c == '"';
    if (!quoted) depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    if (c == ',' && depth == 0 && !quoted) {
      arguments.emplace_back();
    } else {
      arguments.back() += c;
    }
  }
  cursor = ahead;
  for (std::string& argument : arguments) argument = std::string(trimmed(argument));
  if (arguments.size() == 1 && arguments[0].empty()) arguments.clear();
  return arguments;
}

}  // namespace trawl::sequence
