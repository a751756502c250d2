#include "coordinator/import/sequence/timing_text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl::sequence {
namespace {

struct Unreadable {
  std::string cause;
};

constexpr std::int64_t millisecond = 1'000'000;
constexpr std::int64_t second = 1000 * millisecond;

/// In nanoseconds; 0 if it is no unit.
std::int64_t unit_named(const std::string& name) {
  static const std::map<std::string, std::int64_t> units{{"ns", 1},
                                                         {"us", 1000},
                                                         {"µs", 1000},
                                                         {"ms", millisecond},
                                                         {"tick", millisecond},
                                                         {"millisecond", millisecond},
                                                         {"s", second},
                                                         {"sec", second},
                                                         {"second", second},
                                                         {"min", 60 * second},
                                                         {"minute", 60 * second},
                                                         {"h", 3600 * second},
                                                         {"hr", 3600 * second},
                                                         {"hour", 3600 * second},
                                                         {"day", 86400 * second}};
  auto found = units.find(name);
  if (found == units.end() && name.ends_with('s')) found = units.find(name.substr(0, name.size() - 1));
  return found == units.end() ? 0 : found->second;
}

bool starts_name(unsigned char c) {
  return std::isalpha(c) != 0 || c == '_' || c == '@' || c == '$' || c >= 0x80;
}

std::vector<std::string> tokens_of(std::string_view text) {
  std::vector<std::string> tokens;
  while (!(text = trimmed(text)).empty()) {
    std::size_t length = 1;
    const bool name = starts_name(text[0]);
    if (name || is_digit(text[0])) {
      const auto goes_on = [&](std::size_t at) {
        return at < text.size() && (is_digit(text[at]) || (name && starts_name(text[at])));
      };
      while (goes_on(length) || (goes_on(length + 1) && text[length] == '.')) ++length;
    }
    for (const std::string_view pair : {"<=", ">=", "==", "!=", "&&", ".."}) {
      if (text.starts_with(pair)) length = 2;
    }
    tokens.emplace_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return tokens;
}

std::int64_t nanoseconds_of(const std::string& number, std::int64_t unit) {
  constexpr std::int64_t greatest = INT64_MAX / 1024;  // Leaves room to add.
  std::int64_t value = 0;
  std::int64_t scale = 1;
  bool fraction = false;
  for (const char c : number) {
    if (c == '.' && !fraction) {
      fraction = true;
      continue;
    }
    if (!is_digit(c)) throw Unreadable{fmt::format("'{}' is not a number", number)};
    if (value > greatest || scale > greatest)
      throw Unreadable{fmt::format("'{}' has too many digits", number)};
    value = value * 10 + (c - '0');
    if (fraction && unit % 10 == 0) {
      unit /= 10;
    } else if (fraction) {
      scale *= 10;
    }
  }
  if (__builtin_mul_overflow(value, unit, &value) || value > greatest)
    throw Unreadable{"a time may be 100 days at most"};
  if (value % scale != 0) throw Unreadable{"a time must be a whole number of nanoseconds"};
  return value / scale;
}

/// A sum of instants and a constant. An instant is an occurrence and an offset of its round.
struct Sum {
  std::map<std::pair<Index, std::int64_t>, int> instants;
  std::int64_t constant = 0;

  void add(const Sum& other, int sign) {
    constant += sign * other.constant;
    for (const auto& [instant, factor] : other.instants) {
      instants[instant] += sign * factor;
      if (instants[instant] == 0) instants.erase(instant);
    }
  }
  static Sum of(Span span, std::int64_t round = 0) {
    Sum sum{{{{span.to, round}, 1}}};
    if (span.from != absent) sum.add({{{{span.from, round}, 1}}}, -1);
    return sum;
  }
};

class Reader {
 public:
  Reader(std::string_view text, const TimingScope& scope, Position position)
      : tokens_(tokens_of(text)), scope_(scope), position_(position) {}

  std::vector<Timing> read() {
    constexpr std::size_t most_tokens = 500;
    if (tokens_.size() > most_tokens) throw Unreadable{"it is too long"};
    const bool braced = accept("{");
    conjunction();
    if (braced) expect("}");
    if (!peek().empty()) unexpected();
    return std::move(timings_);
  }

 private:
  [[nodiscard]] std::string peek(std::size_t ahead = 0) const {
    return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead] : "";
  }
  std::string next() {
    if (peek().empty()) unexpected();
    return tokens_[at_++];
  }
  bool accept(std::string_view token) {
    const bool seen = peek() == token;
    at_ += seen ? 1 : 0;
    return seen;
  }
  void expect(std::string_view token) {
    if (!accept(token)) unexpected();
  }
  [[noreturn]] void unexpected() const {
    throw Unreadable{peek().empty() ? "it ends too early" : fmt::format("'{}' is out of place", peek())};
  }
  static bool is_relation(const std::string& token) {
    return token == "<" || token == "<=" || token == ">" || token == ">=" || token == "==" || token == "=";
  }

  /// Whether a comparison lies inside the bracket that comes next. A tuple's `=` follows its key.
  [[nodiscard]] bool sees_bracketed_comparison() const {
    if (peek() != "(" || sees_tuple()) return false;
    int depth = 0;
    for (std::size_t i = 0; !peek(i).empty(); ++i) {
      depth += peek(i) == "(" ? 1 : peek(i) == ")" ? -1 : 0;
      if (depth == 0) break;
      if (peek(i) == "in" || (peek(i) != "=" && is_relation(peek(i)))) return true;
    }
    return false;
  }
  [[nodiscard]] bool sees_tuple() const { return peek() == "(" && (peek(2) == "," || peek(2) == "="); }

  void conjunction() {
    do {
      if (sees_bracketed_comparison()) {
        next();
        conjunction();
        expect(")");
      } else {
        constraint();
      }
    } while (accept("and") || accept("&&") || accept(";"));
  }

  [[nodiscard]] Sum subject() const {
    if (scope_.subject.to == absent) throw Unreadable{"it names no event"};
    return Sum::of(scope_.subject);
  }

  void constraint() {
    if (peek() == "at" || peek() == "every") {
      if (scope_.instant == absent) unexpected();
      Sum instant = Sum::of({absent, scope_.instant});
      if (next() == "every") instant.add(Sum::of({absent, scope_.instant}, -1), -1);
      return limits(instant);
    }
    if (is_relation(peek()) || peek() == "[" || peek() == "]" || sees_tuple()) {
      if (!sees_tuple() || !compares_later()) return limits(subject());
    }
    const std::size_t begin = at_;
    Sum left = sum();
    if (accept("in") || accept(":") || accept("=")) return limits(left);
    if (!is_relation(peek())) {
      at_ = begin;
      return limits(subject());
    }
    while (is_relation(peek())) {
      const std::string relation = next();
      Sum right = sum();
      relate(left, relation, right);
      left = std::move(right);
    }
  }

  /// Whether a relation follows the tuple that comes next.
  [[nodiscard]] bool compares_later() const {
    std::size_t i = 0;
    while (!peek(i).empty() && peek(i) != ")") ++i;
    return is_relation(peek(i + 1));
  }

  /// A comparison without its left side, an interval, or one value.
  void limits(const Sum& limited) {
    if (is_relation(peek())) {
      const std::string relation = next();
      return relate(limited, relation, sum());
    }
    if (sees_tuple() && tuple_limits(limited)) return;
    if (const std::size_t dash = unit_named(peek(1)) != 0 ? 2 : 1; is_digit(peek()[0]) && peek(dash) == "-")
      throw Unreadable{"an interval is written as 3..5"};
    const bool open = peek() == "]";
    const bool bracketed = accept("[") || accept("]");
    default_unit_ = closing_unit();
    const Sum low = sum();
    if (!accept("..") && !(bracketed && accept(","))) {
      relate(limited, "==", low);
      if (bracketed) expect("]");
    } else {
      const bool endless = accept("*") || accept("inf");
      const Sum high = endless ? Sum{} : sum();
      const bool short_of = bracketed && (accept("[") || accept(")"));
      if (bracketed && !short_of) expect("]");
      relate(limited, open ? ">" : ">=", low);
      if (!endless) relate(limited, short_of ? "<" : "<=", high);
    }
    if (unit_named(peek()) != 0) next();
    default_unit_ = millisecond;
  }

  /// In `1..3 s` and `[1, 3] s`, the last unit is that of both ends.
  [[nodiscard]] std::int64_t closing_unit() const {
    std::size_t i = 0;
    while (!peek(i).empty() && peek(i) != "}" && peek(i) != "and" && peek(i) != "&&" && peek(i) != ";") ++i;
    const std::int64_t unit = i == 0 ? 0 : unit_named(peek(i - 1));
    return unit == 0 ? default_unit_ : unit;
  }

  /// `(5, ms)` or `(value=5, unit=ms)`, by key.
  std::map<std::string, std::string> tuple() {
    std::map<std::string, std::string> fields;
    expect("(");
    do {
      std::string key = fields.empty() ? "value" : fields.size() == 1 ? "unit" : "other";
      if (peek(1) == "=") {
        key = next();
        next();
      }
      fields[key == "expr" ? "value" : key == "best" ? "min" : key == "worst" ? "max" : key] = next();
    } while (accept(","));
    expect(")");
    if (const auto statistic = fields.extract("statQ")) {
      if (statistic.mapped() != "min" && statistic.mapped() != "max")
        throw Unreadable{fmt::format("a {} is no limit", statistic.mapped())};
      if (const auto value = fields.extract("value")) fields[statistic.mapped()] = value.mapped();
    }
    return fields;
  }

  [[nodiscard]] Sum field(std::map<std::string, std::string>& fields, const std::string& key) const {
    const std::int64_t unit = fields.contains("unit") ? unit_named(fields["unit"]) : default_unit_;
    if (unit == 0) throw Unreadable{fmt::format("'{}' is not a unit of time", fields["unit"])};
    if (!fields.contains(key)) throw Unreadable{"a tuple has no value"};
    return {.constant = nanoseconds_of(fields[key], unit)};
  }

  bool tuple_limits(const Sum& limited) {
    const std::size_t begin = at_;
    auto fields = tuple();
    if (fields.contains("min")) relate(limited, ">=", field(fields, "min"));
    if (fields.contains("max")) relate(limited, "<=", field(fields, "max"));
    if (fields.contains("min") || fields.contains("max")) return true;
    at_ = begin;
    return false;
  }

  Sum sum() {
    Sum total;
    int sign = accept("-") ? -1 : 1;
    do {
      total.add(term(), sign);
      sign = peek() == "-" ? -1 : 1;
    } while (accept("+") || accept("-"));
    return total;
  }

  Sum term() {
    if (sees_tuple()) {
      auto fields = tuple();
      return field(fields, "value");
    }
    if (accept("(")) {
      Sum inner = sum();
      expect(")");
      return inner;
    }
    if (is_digit(peek()[0])) {
      const std::string number = next();
      return {.constant =
                  nanoseconds_of(number, unit_named(peek()) != 0 ? unit_named(next()) : default_unit_)};
    }
    if (!starts_name(peek()[0])) unexpected();
    const std::string name = next();
    const std::optional<Span> span = scope_.named(name.substr(name[0] == '@' ? 1 : 0));
    if (span) return Sum::of(*span, round());
    if (name == "d" || name == "t" || name == "duration") return subject();
    throw Unreadable{fmt::format("nothing is called '{}'", name)};
  }

  /// `[i]`, `[i+1]` or `[i-1]`.
  std::int64_t round() {
    if (peek() != "[" || !starts_name(peek(1)[0])) return 0;
    at_ += 2;
    const int sign = accept("+") ? 1 : accept("-") ? -1 : 0;
    const std::int64_t offset = sign == 0 ? 0 : sign * nanoseconds_of(next(), 1);
    expect("]");
    return offset;
  }

  void relate(Sum difference, const std::string& relation, const Sum& right) {
    difference.add(right, -1);
    std::vector<std::pair<std::pair<Index, std::int64_t>, int>> terms(difference.instants.begin(),
                                                                      difference.instants.end());
    const bool period = terms.size() == 2 && terms[0].first.first == terms[1].first.first;
    const bool pair = terms.size() == 2 && terms[0].second == -terms[1].second &&
                      terms[1].first.second - terms[0].first.second == (period ? 1 : 0);
    if ((!pair && terms.size() != 1) || std::abs(terms.back().second) != 1)
      throw Unreadable{"it must limit one instant, or the time between two of one round, or a period"};
    const int sign = terms.back().second;
    const Span span{pair ? terms[0].first.first : absent, terms.back().first.first};
    const Limit limit{-sign * difference.constant, relation == "<" || relation == ">"};
    Timing& timing = timing_of(span);
    if (relation[0] != (sign > 0 ? '<' : '>')) tighten(timing.low, limit, 1);
    if (relation[0] != (sign > 0 ? '>' : '<')) tighten(timing.high, limit, -1);
  }

  Timing& timing_of(Span span) {
    for (Timing& timing : timings_) {
      if (timing.span.from == span.from && timing.span.to == span.to) return timing;
    }
    return timings_.emplace_back(Timing{.span = span, .position = position_});
  }

  static void tighten(std::optional<Limit>& old, Limit limit, int direction) {
    const auto rank = [&](Limit one) { return std::pair(direction * one.nanoseconds, one.strict); };
    if (!old || rank(*old) < rank(limit)) old = limit;
  }

  std::vector<std::string> tokens_;
  const TimingScope& scope_;
  Position position_;
  std::size_t at_ = 0;
  std::int64_t default_unit_ = millisecond;
  std::vector<Timing> timings_;
};

}  // namespace

bool resembles_timing(std::string_view text) {
  const std::string lower = lower_case(text);
  for (const char* sign : {"<", ">", "≤", "≥", ".."}) {
    if (lower.find(sign) != std::string::npos) return true;
  }
  const std::vector<std::string> tokens = tokens_of(lower);
  if (tokens.empty()) return false;
  const bool only_numbers = lower.find_first_not_of("0123456789., ") == std::string::npos;
  if (is_digit(tokens[0][0])) return !only_numbers && !lower.starts_with("0x");
  const auto is_quantity = [](const std::string& number, const std::string& unit) {
    return is_digit(number[0]) && (unit_named(unit) != 0 || unit.find("sec") != std::string::npos);
  };
  return tokens[0] == "at" || tokens[0] == "every" ||
         std::ranges::adjacent_find(tokens, is_quantity) != tokens.end();
}

ReadTimings read_timings(std::string_view text, const TimingScope& scope, Position position) {
  try {
    return {Reader(text, scope, position).read(), ""};
  } catch (const Unreadable& unreadable) {
    return {{}, unreadable.cause};
  }
}

}  // namespace trawl::sequence
