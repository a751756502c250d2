#include "coordinator/import/promela/lexer.hpp"

#include <algorithm>
#include <array>

#include "common/source/text.hpp"

namespace trawl::promela {
namespace {

constexpr auto long_symbols =
    std::to_array<std::string_view>({"...", "<->", "##", "::", "->", "--", "++", "<<", ">>", "<=",  ">=",
                                     "==",  "!=",  "!!", "??", "&&", "||", "..", "[]", "<>", "/\\", "\\/"});

bool is_word(char c) { return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// Joins the lines that end in a backslash, and notes where each original line now starts.
std::string spliced(std::string_view text, std::vector<std::size_t>& line_starts) {
  std::string joined;
  joined.reserve(text.size());
  line_starts = {0};
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t after = text[i] == '\\' ? text.find_first_not_of(" \t", i + 1) : text.size();
    if (after < text.size() && text[after] == '\n') {
      i = after;
    } else {
      joined += text[i];
    }
    if (text[i] == '\n') line_starts.push_back(joined.size());
  }
  return joined;
}

/// Zero if the quote is not closed on its line.
std::size_t quoted_length(std::string_view rest) {
  for (std::size_t i = 1; i < rest.size() && rest[i] != '\n'; i += rest[i] == '\\' ? 2 : 1) {
    if (rest[i] == rest[0]) return i + 1;
  }
  return 0;
}

Token first_token(std::string_view rest) {
  const char first = rest[0];
  if (is_word(first)) {
    return {.kind = is_digit(first) ? Token::Kind::number : Token::Kind::name,
            .text = rest.substr(0, std::ranges::find_if_not(rest, is_word) - rest.begin())};
  }
  if (const std::size_t length = first == '"' || first == '\'' ? quoted_length(rest) : 0) {
    return {.kind = first == '"' ? Token::Kind::string : Token::Kind::character,
            .text = rest.substr(0, length)};
  }
  for (const std::string_view symbol : long_symbols) {
    if (symbol[0] == first && rest.starts_with(symbol)) return {.kind = Token::Kind::symbol, .text = symbol};
  }
  std::size_t length = 1;
  while (length < rest.size() && continues_character(rest[length])) ++length;
  return {.kind = Token::Kind::symbol, .text = rest.substr(0, length)};
}

}  // namespace

std::size_t weight(std::span<const Token> tokens) {
  constexpr std::size_t long_token = 64;
  std::size_t sum = 0;
  for (const Token& token : tokens) sum += 1 + token.text.size() / long_token;
  return sum;
}

std::string spelled(std::span<const Token> tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (token.spaced && !text.empty()) text += ' ';
    text += token.text;
  }
  return text;
}

std::string unquoted(std::string_view literal) {
  constexpr std::string_view letters = "nrtf";
  constexpr std::string_view meanings = "\n\r\t\f";
  std::string text;
  for (std::size_t i = 1; i + 1 < literal.size(); ++i) {
    const std::size_t escape = literal[i] == '\\' ? letters.find(literal[++i]) : std::string_view::npos;
    text += escape == std::string_view::npos ? literal[i] : meanings[escape];
  }
  return text;
}

std::vector<Token> Lexer::scan(const Text& source) {
  std::vector<std::size_t> line_starts;
  const std::string_view text = texts_.emplace_back(spliced(source.text, line_starts));
  std::uint32_t line = 1;
  const auto position = [&](std::size_t offset) {
    while (line < line_starts.size() && line_starts[line] <= offset) ++line;
    const Position start = source.position;
    const auto column =
        static_cast<std::uint32_t>(offset - line_starts[line - 1] + (line == 1 ? start.column : 1));
    return source.generated ? start : Position{start.file, start.line + line - 1, column};
  };

  std::vector<Token> tokens;
  bool starts_line = true;
  std::size_t previous_end = 0;
  // After a quote that its line does not close, no later one of its kind is closed either.
  std::array<std::size_t, 2> unclosed_until{};
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("//")) {
      at += std::min(rest.find('\n'), rest.size());
    } else if (rest.starts_with("/*")) {
      const std::size_t close = rest.find("*/", 2);
      if (close == std::string_view::npos) sources_->fail(position(at), "this comment is never closed");
      at += close + 2;
    } else if (rest.starts_with("*/") && !rest.starts_with("*/*") && !rest.starts_with("*//")) {
      at += 2;  // Spin ignores the end of a comment that was closed already.
    } else if (const std::size_t blank = blank_length(rest)) {
      starts_line |= rest[0] == '\n';
      at += blank;
    } else {
      const bool is_quote = rest[0] == '"' || rest[0] == '\'';
      std::size_t& unclosed = unclosed_until[rest[0] == '"' ? 0 : 1];
      Token& token = tokens.emplace_back(first_token(is_quote && at < unclosed ? rest.substr(0, 1) : rest));
      if (is_quote && at >= unclosed && token.kind == Token::Kind::symbol) unclosed = text.find('\n', at);
      token.spaced = at != previous_end;
      token.starts_line = starts_line;
      token.position = position(at);
      check_count(tokens.size(), max_tokens, "tokens", *sources_, token.position);
      starts_line = false;
      previous_end = at += token.text.size();
    }
  }
  Position end = tokens.empty() ? source.position : tokens.back().position;
  if (!tokens.empty() && !source.generated) end.column += tokens.back().text.size();
  tokens.push_back({.starts_line = true, .position = end});
  return tokens;
}

std::vector<Token> Lexer::scan(std::string text, const Token& origin) {
  std::vector<Token> tokens;
  for (std::string_view rest = texts_.emplace_back(std::move(text)); !rest.empty();) {
    Token token = first_token(rest);
    token.spaced = origin.spaced && tokens.empty();
    token.row = origin.row;
    token.position = origin.position;
    rest.remove_prefix(token.text.size());
    tokens.push_back(token);
  }
  return tokens;
}

}  // namespace trawl::promela
