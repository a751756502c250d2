#include "coordinator/testing/log_values.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>

#include "coordinator/export/words.hpp"

namespace trawl::testing {
namespace {

using conformance::Datum;

constexpr std::size_t most_digits = 4096;

/// Takes the digits off the front of `text`.
std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, std::ranges::find_if_not(text, is_digit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

bool take(std::string_view& text, std::string_view any_of) {
  const bool found = !text.empty() && any_of.find(text[0]) != std::string_view::npos;
  text.remove_prefix(found ? 1 : 0);
  return found;
}

/// Takes a sign off the front of `text`, and tells whether it is a minus.
bool take_minus(std::string_view& text) { return !take(text, "+") && take(text, "-"); }

bool read_integer(std::string_view digits, int base, mpz_class& integer) {
  if (digits.empty() || digits.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos)
    return false;
  unsigned long small = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), small, base);
  if (error != std::errc() || end != digits.end()) return integer.set_str(std::string(digits), base) == 0;
  integer = small;
  return true;
}

bool read_decimal(std::string_view text, mpq_class& number) {
  std::string digits(take_digits(text));
  const std::string_view decimals = take(text, ".") ? take_digits(text) : "";
  long power = 0;
  if (take(text, "eE")) {
    const bool negative = take_minus(text);
    const std::string_view exponent = take_digits(text);
    if (exponent.empty() || exponent.size() > 3) return false;
    power = std::stol(std::string(exponent)) * (negative ? -1 : 1);
  }
  if (!text.empty() || !read_integer(digits.append(decimals), 10, number.get_num())) return false;
  power -= std::ssize(decimals);
  mpz_ui_pow_ui(number.get_den_mpz_t(), 10, std::abs(power));
  if (power > 0) number.get_num() *= std::exchange(number.get_den(), 1);
  return true;
}

/// `range` is `1..3`, `4..` or `0`.
bool lies_in(const mpq_class& number, std::string_view range) {
  const std::size_t dots = range.find("..");
  const std::string_view low = range.substr(0, dots);
  const std::string_view high = dots == std::string_view::npos ? range : range.substr(dots + 2);
  mpq_class bound;
  return !range.empty() && (low.empty() || (read_number(low, bound) && bound <= number)) &&
         (high.empty() || (read_number(high, bound) && number <= bound));
}

/// Live Sequence Charts call a class of numbers `[1..3, 5, 8..]`. A log names it, or one of them.
bool is_in_class(std::string_view text, std::string_view name) {
  if (!name.starts_with('[') || !name.ends_with(']')) return false;
  name = name.substr(1, name.size() - 2);
  if (name == text) return true;
  mpq_class number;
  if (!read_number(text, number) || number.get_den() != 1) return false;
  for (;; name.remove_prefix(name.find(',') + 1)) {
    if (lies_in(number, trimmed(name.substr(0, name.find(','))))) return true;
    if (name.find(',') == std::string_view::npos) return false;
  }
}

bool read_name(std::string_view text, const Field& field, mpq_class& number) {
  // A name may come after that of its type.
  for (const std::string_view name : {text, text.substr(text.find_last_of(".:") + 1)}) {
    for (const auto& [value, known] : field.names) {
      if (known != name && !is_in_class(text, known)) continue;
      number = static_cast<long>(value);
      return true;
    }
  }
  return false;
}

}  // namespace

bool read_number(std::string_view text, mpq_class& number) {
  if (text.size() > 2 * most_digits) return false;
  const bool negative = take_minus(text);
  number.get_den() = 1;
  if (const std::size_t slash = text.find('/'); slash != std::string_view::npos) {
    if (!read_integer(trimmed(text.substr(0, slash)), 10, number.get_num()) ||
        !read_integer(trimmed(text.substr(slash + 1)), 10, number.get_den()) || number.get_den() == 0) {
      number = 0;
      return false;
    }
  } else if (!(text.starts_with("0x") ? read_integer(text.substr(2), 16, number.get_num())
                                      : read_decimal(text, number))) {
    return false;
  }
  if (number.get_den() != 1) number.canonicalize();
  if (negative) number = -number;
  return true;
}

bool read_date(std::string_view text, mpq_class& seconds) {
  bool fine = true;
  const auto part = [&](std::string_view before, std::size_t width, int limit) {
    int value = 0;
    fine = fine && (before.empty() || take(text, before)) && text.size() >= width &&
           std::from_chars(text.data(), text.data() + width, value).ptr == text.data() + width &&
           value >= 0 && value < limit;
    text.remove_prefix(fine ? width : 0);
    return value;
  };
  const std::chrono::year_month_day day{std::chrono::year(part("", 4, 10'000)),
                                        std::chrono::month(part("-", 2, 13)),
                                        std::chrono::day(part("-", 2, 32))};
  long whole = part("T ", 2, 24) * 3600L;
  whole += part(":", 2, 60) * 60L;
  whole += part(":", 2, 61);
  if (!fine || !day.ok()) return false;
  whole += std::chrono::sys_seconds(std::chrono::sys_days(day)).time_since_epoch().count();
  seconds = 0;
  if (take(text, ".,") && !read_number("." + std::string(take_digits(text)), seconds)) return false;
  if (!text.empty() && !take(text, "Z")) {
    const long sign = text[0] == '-' ? 1 : -1;
    whole += sign * part("+-", 2, 24) * 3600;
    if (!text.empty()) whole += sign * part(text[0] == ':' ? ":" : "", 2, 60) * 60;
  }
  seconds += whole;
  return fine && text.empty();
}

bool read_value(const LogWord& word, const Field& field, Datum& datum) {
  const bool quoted = word.form == LogWord::Form::quoted;
  datum.kind = field.sort == Sort::text ? Datum::Kind::text : Datum::Kind::number;
  if (word.text == "*" && !quoted && (field.sort != Sort::text || word.form == LogWord::Form::bare)) {
    datum.kind = Datum::Kind::unrecorded;
    return true;
  }
  if (field.sort == Sort::text) {
    datum.text = word.text;
    return word.form != LogWord::Form::bare;
  }
  if (field.sort == Sort::boolean) {
    const bool truth = same_letters(word.text, "true") || word.text == "1";
    datum.number = truth ? 1 : 0;
    return truth || same_letters(word.text, "false") || word.text == "0";
  }
  if (!field.names.empty() && read_name(word.text, field, datum.number)) return true;
  // The numbers behind classes are not those of their members.
  if (!field.names.empty() && field.names.begin()->second.starts_with('[')) return false;
  return read_number(word.text, datum.number) &&
         (field.sort == Sort::rational || datum.number.get_den() == 1);
}

std::string type_text(const Field& field) {
  std::vector<std::string> names;
  names.reserve(field.names.size());
  for (const auto& [value, name] : field.names) names.push_back(name);
  if (!names.empty()) return "one of " + one_line(joined(names, ", "));
  switch (field.sort) {
    case Sort::boolean: return "true or false";
    case Sort::integer: return "an integer";
    case Sort::rational: return "a number";
    default: return "a text in quotes";
  }
}

}  // namespace trawl::testing
