#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/source/limits.hpp"

namespace trawl::promela {

struct Token {
  enum class Kind : std::uint8_t { end, name, number, string, character, symbol };
  Kind kind = Kind::end;
  bool spaced = false;
  bool starts_line = false;
  /// It named a macro inside that macro's own expansion, so it is never expanded.
  bool painted = false;
  /// Its line after preprocessing, where a whole expansion lies on one line. Line breaks end statements.
  std::uint32_t row = 0;
  std::string_view text;
  Position position;
};

/// Source that is no whole file. It starts at `position`; all of a `generated` text stands there.
struct Text {
  std::string text;
  Position position;
  bool generated = false;
};

/// What `tokens` count for against `max_tokens`: a very long one counts as several.
std::size_t weight(std::span<const Token> tokens);

/// The tokens as they were written, with single spaces.
std::string spelled(std::span<const Token> tokens);

/// The text between the quotes of a string or a character, with its escapes replaced.
std::string unquoted(std::string_view literal);

/// Splits text into the tokens that the preprocessor and Promela share, and owns their spellings.
class Lexer {
 public:
  explicit Lexer(const Sources& sources) : sources_(&sources) {}

  /// The last token is `end`. A character that starts no token is a symbol, since it may be in skipped text.
  std::vector<Token> scan(FileId file) { return scan({(*sources_)[file].text, {file, 1, 1}}); }
  std::vector<Token> scan(const Text& source);

  /// The tokens of text that the preprocessor made, all placed like `origin`, with no `end`.
  std::vector<Token> scan(std::string text, const Token& origin);

 private:
  const Sources* sources_;
  std::deque<std::string> texts_;
};

}  // namespace trawl::promela
