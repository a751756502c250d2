// What the formats share, and DIVERSITY's offline format.
#include "coordinator/testing/log_syntax.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <nlohmann/json.hpp>

#include "coordinator/export/words.hpp"

namespace trawl::testing {
namespace {

constexpr std::string_view digits = "0123456789";

/// Takes a text in quotes off the front of `rest`.
std::string take_quoted(std::string_view& rest) {
  const char quote = rest[0];
  std::size_t end = 1;
  while (end < rest.size() && rest[end] != quote) end += rest[end] == '\\' ? 2 : 1;
  if (end >= rest.size()) throw BadLog{"a quote is not closed"};
  std::string_view inside = rest.substr(1, end - 1);
  rest.remove_prefix(end + 1);
  std::string text;
  // Bytes outside escapes stay as they are, whatever their encoding.
  for (std::size_t slash = inside.find('\\'); slash != std::string_view::npos; slash = inside.find('\\')) {
    text += inside.substr(0, slash);
    inside.remove_prefix(slash);
    std::size_t length = inside[1] == 'u' ? 0 : 2;
    while (inside[1] == 'u' && inside.substr(std::min(length, inside.size())).starts_with("\\u")) length += 6;
    const std::string escape(inside.substr(0, length));
    const auto meaning = nlohmann::json::parse('"' + (escape == "\\'" ? "'" : escape) + '"', nullptr, false);
    if (!meaning.is_string()) throw BadLog{"'" + one_line(escape) + "' is not an escape"};
    text += meaning.get<std::string>();
    inside.remove_prefix(escape.size());
  }
  return text.append(inside);
}

/// The line without a comment or a semicolon at its end.
std::string_view without_tail(std::string_view line) {
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (quote != 0) {
      if (line[at] == quote) quote = 0;
      at += line[at] == '\\';
    } else if (line[at] == '"' || line[at] == '\'') {
      quote = line[at];
    } else if (at > 0 && is_blank(line[at - 1]) && (line[at] == '#' || line.substr(at).starts_with("//"))) {
      line = trimmed(line.substr(0, at));
    }
  }
  return line.ends_with(';') ? trimmed(line.substr(0, line.size() - 1)) : line;
}

class OfflineSyntax final : public LogSyntax {
 public:
  void parse(std::string_view whole, LogRecord& record) override {
    const std::string_view line = without_tail(whole);
    const std::size_t end = std::min(line.find_first_of(" \t=?!"), line.size());
    const std::string_view word = line.substr(0, end);
    const std::string_view rest = trimmed(line.substr(end));
    const LogPart part = part_named(word.substr(word.starts_with('$') ? 1 : 0));
    const bool first = std::exchange(first_, false);
    if (rest.starts_with('?') || rest.starts_with('!')) {
      set_part(record, rest[0] == '?' ? LogPart::input : LogPart::output, word);
      split_values(rest.substr(1), record.values);
    } else if (part == LogPart::input || part == LogPart::output) {
      message(part, rest, record);
    } else if ((part == LogPart::time || part == LogPart::delay) && rest.starts_with('=') &&
               rest.size() > 1) {
      set_part(record, part, trimmed(rest.substr(1)));
    } else if (rest.empty() && !word.empty() && is_digit(word[0])) {
      record.delay = word;
    } else if (word == "TRACE") {
      if (!first) throw BadLog{"a second trace starts here; give each trace a file of its own"};
    } else {
      throw BadLog{"expected 'input PORT(VALUES)', 'output PORT(VALUES)', 'delta = DELAY' or 'time = TIME'"};
    }
  }

 private:
  static void message(LogPart direction, std::string_view rest, LogRecord& record) {
    if (rest.starts_with('"')) {
      set_part(record, direction, take_quoted(rest));
    } else {
      const std::size_t open = std::min(rest.find('('), rest.size());
      set_part(record, direction, trimmed(rest.substr(0, open)));
      rest.remove_prefix(open);
    }
    rest = trimmed(rest);
    if (record.port.empty()) throw BadLog{"the port is missing"};
    if (rest.empty()) return;
    if (!rest.starts_with('(') || !rest.ends_with(')'))
      throw BadLog{"the values must stand in brackets, at the end"};
    split_values(rest.substr(1, rest.size() - 2), record.values);
  }

  bool first_ = true;
};

}  // namespace

bool same_letters(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, [](unsigned char a, char b) { return std::tolower(a) == b; });
}

LogPart part_named(std::string_view name) {
  static constexpr std::pair<std::string_view, LogPart> names[] = {
      {"delta", LogPart::delay},   {"input", LogPart::input},    {"output", LogPart::output},
      {"time", LogPart::time},     {"port", LogPart::port},      {"direction", LogPart::direction},
      {"values", LogPart::value},  {"timestamp", LogPart::time}, {"delay", LogPart::delay},
      {"dir", LogPart::direction}, {"kind", LogPart::direction}, {"event", LogPart::port},
      {"signal", LogPart::port},   {"value", LogPart::value},    {"v", LogPart::value},
      {"args", LogPart::value},    {"arg", LogPart::value}};
  const std::string_view stem = name.substr(0, name.find_last_not_of(digits) + 1);
  for (const auto& [known, part] : names) {
    if (same_letters(part == LogPart::value ? stem : name, known)) return part;
  }
  return LogPart::other;
}

void set_part(LogRecord& record, LogPart part, std::string_view text) {
  if (text.empty()) return;
  const auto set_once = [&](std::string& target, const char* what) {
    if (!target.empty()) throw BadLog{std::string("the ") + what + " is given twice"};
    target = text;
  };
  switch (part) {
    case LogPart::time: return set_once(record.time, "time");
    case LogPart::delay: return set_once(record.delay, "delay");
    case LogPart::port: return set_once(record.port, "port");
    case LogPart::input:
    case LogPart::output:
      record.direction = part == LogPart::input ? Direction::input : Direction::output;
      return set_once(record.port, "port");
    case LogPart::direction:
      if (same_letters(text, "input") || same_letters(text, "in") || text == "?") {
        record.direction = Direction::input;
      } else if (same_letters(text, "output") || same_letters(text, "out") || text == "!") {
        record.direction = Direction::output;
      } else {
        throw BadLog{"the direction is '" + one_line(text) + "', not 'input' or 'output'"};
      }
      return;
    default: return;
  }
}

std::uint32_t rank_of(std::string_view name) {
  std::uint32_t rank = 0;
  std::from_chars(name.begin() + (name.find_last_not_of(digits) + 1), name.end(), rank);
  return rank;
}

void add_value(LogRecord& record, LogWord word) {
  const auto place = std::ranges::upper_bound(record.values, word.rank, {}, &LogWord::rank);
  record.values.insert(place, std::move(word));
}

void mend_decimal_comma(std::string& text, LogWord::Form form) {
  if (form != LogWord::Form::cell && form != LogWord::Form::comma_cell) return;
  const std::size_t comma = text.find(',');
  if (comma == std::string::npos || comma != text.rfind(',') || text.find('.') != std::string::npos) return;
  const std::size_t first = text.find_first_of(digits);
  if (first > comma) return;
  if (form == LogWord::Form::cell && text.size() - comma == 4 && comma - first <= 3 && text[first] != '0') {
    throw BadLog{"the comma in '" + one_line(text) +
                 "' could mark decimals or thousands; write a point, or put semicolons between cells"};
  }
  text[comma] = '.';
}

void split_values(std::string_view text, std::vector<LogWord>& values) {
  const auto skip = [&](std::string_view marks) {
    text.remove_prefix(std::min(text.find_first_not_of(marks), text.size()));
  };
  for (bool more = !trimmed(text).empty(); more;) {
    skip(" \t{[(");
    if (text.starts_with('"') || text.starts_with('\'')) {
      values.push_back({take_quoted(text), LogWord::Form::quoted});
    } else {
      const std::size_t end = std::min(text.find_first_of(",}])"), text.size());
      values.push_back({std::string(trimmed(text.substr(0, end)))});
      if (values.back().text.empty()) throw BadLog{"a value is missing"};
      text.remove_prefix(end);
    }
    skip(" \t}])");
    more = !text.empty();
    if (more && text[0] != ',') throw BadLog{"expected a comma before '" + one_line(text, 20) + "'"};
    text.remove_prefix(more ? 1 : 0);
  }
}

std::unique_ptr<LogSyntax> offline_syntax() { return std::make_unique<OfflineSyntax>(); }

}  // namespace trawl::testing
