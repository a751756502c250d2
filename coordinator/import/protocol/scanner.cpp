#include "coordinator/import/protocol/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl::protocol {
namespace {

constexpr std::string_view digits = "0123456789";

bool continues_name(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

}  // namespace

Scanner::Scanner(const Sources& sources, Excerpt excerpt)
    : sources_(&sources),
      rest_(std::string_view(sources[excerpt.file].text).substr(0, excerpt.end)),
      position_{excerpt.file, excerpt.line, 1} {
  const std::size_t line_start = excerpt.line == 1 ? 0 : sources.line(position_).data() - rest_.data();
  rest_.remove_prefix(line_start);
  advance(excerpt.begin - line_start);
  skip_spaces();
}

void Scanner::advance(std::size_t bytes) {
  for (const char c : rest_.substr(0, bytes)) {
    position_.line += c == '\n';
    position_.column = c == '\n' ? 1 : position_.column + 1;
  }
  rest_.remove_prefix(std::min(bytes, rest_.size()));
}

void Scanner::skip_spaces() {
  for (Position end_of_text = position_;;) {
    advance(rest_.find_first_not_of(" \t\n\f"));
    if (sees("#") || sees("//")) {
      advance(rest_.find('\n'));
    } else if (sees("/*")) {
      const std::size_t close = rest_.find("*/", 2);
      if (close == std::string_view::npos) fail(position_, "this comment is never closed");
      advance(close + 2);
    } else {
      if (at_end()) position_ = end_of_text;
      return;
    }
  }
}

std::string_view Scanner::next_name() const {
  if (at_end() || digits.find(rest_[0]) != std::string_view::npos) return {};
  return rest_.substr(0, std::ranges::find_if_not(rest_, continues_name) - rest_.begin());
}

bool Scanner::accept(std::string_view symbol) {
  if (!sees(symbol)) return false;
  advance(symbol.size());
  skip_spaces();
  return true;
}

void Scanner::expect(std::string_view symbol) {
  if (!accept(symbol)) expected(fmt::format("'{}'", symbol));
}

std::string Scanner::name(std::string_view what) {
  std::string word(next_name());
  if (word.empty()) expected(what);
  accept(word);
  return word;
}

std::optional<Literal> Scanner::literal() {
  const Position start = position_;
  if (sees("\"")) return quoted();
  for (const char* truth : {"true", "false"}) {
    if (accept_name(truth)) return Literal{Sort::boolean, truth, start};
  }
  const auto after_digits = [&](std::size_t from) {
    return std::min(rest_.find_first_not_of(digits, from), rest_.size());
  };
  const std::size_t sign = sees("-") ? 1 : 0;
  const std::size_t whole = after_digits(sign);
  if (whole == sign) return std::nullopt;
  const bool fraction = rest_.substr(whole).starts_with('/') && after_digits(whole + 1) > whole + 1;
  const std::string spelling(rest_.substr(0, fraction ? after_digits(whole + 1) : whole));
  if (fraction && spelling.find_first_not_of('0', whole + 1) == std::string::npos)
    fail(start, "this fraction divides by zero");
  accept(spelling);
  return Literal{fraction ? Sort::rational : Sort::integer, spelling, start};
}

Literal Scanner::quoted() {
  Literal text{Sort::text, "", position_};
  for (std::size_t i = 1; i < rest_.size() && rest_[i] != '\n'; ++i) {
    if (rest_[i] == '"') {
      accept(rest_.substr(0, i + 1));
      return text;
    }
    if (rest_[i] == '\\') {
      ++i;
      if (i == rest_.size() || (rest_[i] != '"' && rest_[i] != '\\'))
        fail(position_, R"(the only escapes are \" and \\)");
    }
    text.spelling += rest_[i];
  }
  fail(position_, "this text is never closed");
}

void Scanner::expected(std::string_view what) const {
  std::string found = "the end";
  if (!at_end()) {
    const bool printable = std::isgraph(static_cast<unsigned char>(rest_[0])) != 0;
    found = printable
                ? fmt::format("'{}'", rest_.substr(0, std::clamp<std::size_t>(next_name().size(), 1, 40)))
                : "a character that has no meaning here";
  }
  fail(position_, fmt::format("expected {}, but found {}", what, found));
}

void Scanner::enter() {
  if (++depth_ > max_nesting) fail(position_, fmt::format("nested deeper than the limit of {}", max_nesting));
}

}  // namespace trawl::protocol
