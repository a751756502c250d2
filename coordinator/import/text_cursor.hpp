#pragma once

#include <algorithm>
#include <string_view>

#include "common/source/sources.hpp"
#include "common/source/text.hpp"

namespace trawl {

/// Moves through the text of a file, and knows its position there. Lexers build on it.
class TextCursor {
 public:
  /// It sees nothing from the offset `end` on.
  TextCursor(const Sources& sources, FileId file, std::size_t end = std::string_view::npos)
      : sources_(&sources),
        text_(std::string_view(sources[file].text).substr(0, end)),
        position_{file, 1, 1} {}

  [[nodiscard]] const Sources& sources() const { return *sources_; }
  [[nodiscard]] Position position() const { return position_; }
  [[nodiscard]] std::uint32_t offset() const { return offset_; }
  [[nodiscard]] std::string_view rest() const { return text_.substr(offset_); }
  [[nodiscard]] bool at_end() const { return offset_ == text_.size(); }
  /// 0 past the end.
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return offset_ + ahead < text_.size() ? text_[offset_ + ahead] : '\0';
  }
  [[nodiscard]] bool sees(std::string_view start) const { return rest().starts_with(start); }
  /// The characters from here on that all fit. They are not taken.
  [[nodiscard]] std::string_view run_of(auto fits) const {
    const std::string_view ahead = rest();
    return ahead.substr(0, std::ranges::find_if_not(ahead, fits) - ahead.begin());
  }

  /// 0 at the end.
  char take() {
    if (at_end()) return '\0';
    const char taken = text_[offset_++];
    position_.line += taken == '\n' ? 1 : 0;
    position_.column = taken == '\n' ? 1 : position_.column + 1;
    return taken;
  }
  /// Or as many as there are.
  std::string_view take(std::size_t bytes) {
    const std::string_view taken = rest().substr(0, bytes);
    for (std::size_t i = 0; i < taken.size(); ++i) take();
    return taken;
  }

  /// Goes to the start of a line of the file, at no cost for those before it.
  void go_to_line(std::uint32_t line) {
    position_ = {position_.file, line, 1};
    offset_ = sources_->line(position_).data() - text_.data();
  }

  void skip_blanks() {
    while (const std::size_t length = blank_length(rest())) take(length);
  }
  void skip_line() { take(rest().find('\n')); }
  /// Comments are those of C++.
  void skip_blanks_and_comments() {
    for (skip_blanks(); peek() == '/' && (peek(1) == '/' || peek(1) == '*'); skip_blanks()) {
      if (peek(1) == '/') {
        skip_line();
      } else if (const std::size_t close = rest().find("*/", 2); close != std::string_view::npos) {
        take(close + 2);
      } else {
        fail(position_, "this comment is never closed");
      }
    }
  }

  [[noreturn]] void fail(Position position, std::string_view cause) const { sources_->fail(position, cause); }

 private:
  const Sources* sources_;
  std::string_view text_;
  std::uint32_t offset_ = 0;
  Position position_;
};

}  // namespace trawl
