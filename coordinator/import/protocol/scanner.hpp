#pragma once

#include <string>
#include <string_view>

#include "coordinator/import/protocol/term.hpp"
#include "coordinator/import/text_cursor.hpp"

namespace trawl::protocol {

/// A stretch of a source file, in bytes.
struct Excerpt {
  FileId file = none<FileId>;
  std::size_t begin = 0;
  std::size_t end = std::string::npos;
  /// A line at or before `begin`, from which positions are counted.
  std::uint32_t line = 1;
};

/// Reads the words and symbols of an excerpt, passing over spaces and comments (`#`, `//`, `/* */`).
class Scanner {
 public:
  Scanner(const Sources& sources, Excerpt excerpt);

  /// Of what comes next.
  [[nodiscard]] Position position() const { return at_end() ? end_of_last_ : text_.position(); }
  [[nodiscard]] bool at_end() const { return text_.at_end(); }
  [[nodiscard]] bool sees(std::string_view symbol) const { return text_.sees(symbol); }
  /// The name that comes next, or nothing.
  [[nodiscard]] std::string_view next_name() const;
  [[nodiscard]] std::string_view next_digits() const { return text_.run_of(is_digit); }

  bool accept(std::string_view symbol);
  bool accept_name(std::string_view word) { return next_name() == word && accept(word); }
  void expect(std::string_view symbol);
  std::string name(std::string_view what);
  /// A number, `true`, `false` or a quoted text, if one comes next.
  std::optional<Literal> literal();

  /// Throws an InputError that also says what was found.
  [[noreturn]] void expected(std::string_view what) const;
  [[noreturn]] void fail(Position position, std::string_view cause) const { text_.fail(position, cause); }

  /// Brackets call these, so that nesting has a limit.
  void enter();
  void leave() { --depth_; }

 private:
  void skip_spaces();
  Literal quoted();

  TextCursor text_;
  Position end_of_last_;
  int depth_ = 0;
};

}  // namespace trawl::protocol
