#pragma once

#include <string>
#include <string_view>

namespace trawl {

/// In UTF-8. It comes with text that is pasted from a web page or a word processor, and looks like a blank.
inline constexpr std::string_view no_break_space = "\xC2\xA0";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
/// White space of ASCII, line ends included.
constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
/// A byte of UTF-8 that starts no character.
constexpr bool continues_character(char c) { return (c & 0xC0) == 0x80; }

/// The bytes of the blank or no-break space at the start of `text`; 0 if there is none.
constexpr std::size_t blank_length(std::string_view text) {
  if (text.empty()) return 0;
  return is_blank(text[0]) ? 1 : text.starts_with(no_break_space) ? no_break_space.size() : 0;
}

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text);
/// `text` with `replacement` for each `old`.
std::string replace_all(std::string_view text, std::string_view old, std::string_view replacement);

bool is_utf8(std::string_view text);

/// A remark on what may have made `line` unreadable though it looks right, such as a curly quote. Or empty.
std::string remark_on_characters(std::string_view line);

}  // namespace trawl
