#include "coordinator/import/protocol/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl::protocol {
namespace {

constexpr std::string_view digits = "0123456789";

bool continues_name(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

}  // namespace

Scanner::Scanner(const Sources& sources, Excerpt excerpt) : text_(sources, excerpt.file, excerpt.end) {
  if (excerpt.line > 1) text_.go_to_line(excerpt.line);
  text_.take(excerpt.begin - text_.offset());
  skip_spaces();
}

void Scanner::skip_spaces() {
  end_of_last_ = text_.position();
  for (text_.skip_blanks_and_comments(); sees("#"); text_.skip_blanks_and_comments()) text_.skip_line();
}

std::string_view Scanner::next_name() const {
  return is_digit(text_.peek()) ? std::string_view() : text_.run_of(continues_name);
}

bool Scanner::accept(std::string_view symbol) {
  if (!sees(symbol)) return false;
  text_.take(symbol.size());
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
  const Position start = position();
  if (sees("\"")) return quoted();
  for (const char* truth : {"true", "false"}) {
    if (accept_name(truth)) return Literal{Sort::boolean, truth, start};
  }
  const std::string_view rest = text_.rest();
  const auto after_digits = [&](std::size_t from) {
    return std::min(rest.find_first_not_of(digits, from), rest.size());
  };
  const std::size_t sign = sees("-") ? 1 : 0;
  const std::size_t whole = after_digits(sign);
  if (whole == sign) return std::nullopt;
  const bool fraction = rest.substr(whole).starts_with('/') && after_digits(whole + 1) > whole + 1;
  const std::string spelling(rest.substr(0, fraction ? after_digits(whole + 1) : whole));
  if (fraction && spelling.find_first_not_of('0', whole + 1) == std::string::npos)
    fail(start, "this fraction divides by zero");
  accept(spelling);
  return Literal{fraction ? Sort::rational : Sort::integer, spelling, start};
}

Literal Scanner::quoted() {
  const std::string_view rest = text_.rest();
  Literal text{Sort::text, "", position()};
  for (std::size_t i = 1; i < rest.size() && rest[i] != '\n'; ++i) {
    if (rest[i] == '"') {
      accept(rest.substr(0, i + 1));
      return text;
    }
    if (rest[i] == '\\') {
      ++i;
      if (i == rest.size() || (rest[i] != '"' && rest[i] != '\\'))
        fail(position(), R"(the only escapes are \" and \\)");
    }
    text.spelling += rest[i];
  }
  fail(position(), "this text is never closed");
}

void Scanner::expected(std::string_view what) const {
  const std::string_view rest = text_.rest();
  std::string found = "the end";
  if (!at_end()) {
    const bool printable = std::isgraph(static_cast<unsigned char>(rest[0])) != 0;
    found = printable
                ? fmt::format("'{}'", rest.substr(0, std::clamp<std::size_t>(next_name().size(), 1, 40)))
                : "a character that has no meaning here";
  }
  fail(position(), fmt::format("expected {}, but found {}", what, found));
}

void Scanner::enter() {
  if (++depth_ > max_nesting)
    fail(position(), fmt::format("nested deeper than the limit of {}", max_nesting));
}

}  // namespace trawl::protocol
