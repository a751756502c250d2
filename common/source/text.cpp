#include "common/source/text.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <utility>

namespace trawl {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
  return lower;
}

std::string replace_all(std::string_view text, std::string_view old, std::string_view replacement) {
  std::string result;
  for (std::size_t at = text.find(old); at != std::string_view::npos; at = text.find(old)) {
    result.append(text.substr(0, at)).append(replacement);
    text.remove_prefix(at + old.size());
  }
  result += text;
  return result;
}

bool is_utf8(std::string_view text) {
  constexpr char32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    const int length = std::countl_one(lead);
    if (length == 0) continue;
    if (length == 1 || length > 4) return false;
    char32_t code = lead & (0x7F >> length);
    for (int i = 1; i < length; ++i) {
      if (at == text.size() || !continues_character(text[at])) return false;
      code = code << 6 | (text[at++] & 0x3F);
    }
    if (code < least[length] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return false;
  }
  return true;
}

std::string remark_on_characters(std::string_view line) {
  constexpr std::pair<std::string_view, std::string_view> oddities[] = {
      {"\u201C", "a curly quote"},     {"\u201D", "a curly quote"},
      {"\u2018", "a curly quote"},     {"\u2019", "a curly quote"},
      {"\u2013", "a dash, not a '-'"}, {"\u2014", "a dash, not a '-'"},
      {"\u2212", "a dash, not a '-'"}, {no_break_space, "a no-break space"},
      {"\u202F", "a no-break space"},  {"\u200B", "a space of zero width"},
      {"\uFEFF", "a byte-order mark"}, {"\x1A", "a Ctrl-Z"}};
  if (!is_utf8(line)) return "this line is not UTF-8";
  for (const auto& [bytes, name] : oddities) {
    if (line.find(bytes) != std::string_view::npos) return std::string("this line has ").append(name);
  }
  return "";
}

}  // namespace trawl
