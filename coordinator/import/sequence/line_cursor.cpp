#include "coordinator/import/sequence/line_cursor.hpp"

namespace trawl::sequence {

bool is_word_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '$' || c >= 0x80; }

void LineCursor::skip_blanks() {
  while (at() == ' ' || at() == '\t') rest_.remove_prefix(1);
}

bool LineCursor::touch(std::string_view mark) {
  if (!rest_.starts_with(mark)) return false;
  rest_.remove_prefix(mark.size());
  return true;
}

bool LineCursor::accept(std::string_view mark) {
  if (!rest().starts_with(mark)) return false;
  skip_blanks();
  return touch(mark);
}

std::string LineCursor::word() {
  LineCursor ahead = *this;
  ahead.skip_blanks();
  std::size_t length = 0;
  while (is_word_character(ahead.at(length)) || ahead.at(length) == '.' || ahead.at(length) == '@') ++length;
  if (length > 0) rest_ = ahead.rest_.substr(length);
  return std::string(ahead.rest_.substr(0, length));
}

bool LineCursor::accept_word(std::string_view lower) {
  LineCursor ahead = *this;
  if (lower_case(ahead.word()) != lower) return false;
  *this = ahead;
  return true;
}

std::optional<std::string> LineCursor::enclosed(std::string_view open, std::string_view close) {
  LineCursor ahead = *this;
  if (!ahead.accept(open)) return std::nullopt;
  const std::size_t end = ahead.rest_.find(close);
  if (end == std::string_view::npos) return std::nullopt;
  rest_ = ahead.rest_.substr(end + close.size());
  return std::string(ahead.rest_.substr(0, end));
}

}  // namespace trawl::sequence
