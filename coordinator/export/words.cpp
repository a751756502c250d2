#include "coordinator/export/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "common/source/text.hpp"

namespace trawl {

std::string grouped(std::uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string rounded(double number) {
  if (number < 1e3) return fmt::format("{:.0f}", number);
  if (number < 1e6) return fmt::format("{:.1f}k", number / 1e3);
  return number < 1e9 ? fmt::format("{:.1f}M", number / 1e6) : fmt::format("{:.1f}G", number / 1e9);
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string size_text(std::uint64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (bytes < 1 << 20) return fmt::format("{:.0f} KiB", size / (1 << 10));
  if (bytes < 1 << 30) return fmt::format("{:.0f} MiB", size / (1 << 20));
  return fmt::format("{:.1f} GiB", size / (1 << 30));
}

std::string duration_text(double seconds) {
  if (seconds < 60) return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 2 : 1);
  const auto whole = static_cast<std::uint64_t>(seconds);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) text.append(i == 0 ? "" : separator).append(parts[i]);
  return text;
}

std::string as_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string converted;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte >= 0x80) converted += static_cast<char>(0xC0 | byte >> 6);
    converted += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
  }
  return converted;
}

std::string one_line(std::string_view text, std::size_t limit) {
  const std::string whole = as_utf8(text);
  std::string line;
  std::size_t width = 0;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const auto byte = static_cast<unsigned char>(whole[i]);
    const bool high_control = byte == 0xC2 && static_cast<unsigned char>(whole[i + 1]) < 0xA0;
    // XML allows neither U+FFFE nor U+FFFF.
    const bool no_character =
        whole.compare(i, 3, "\xEF\xBF\xBE") == 0 || whole.compare(i, 3, "\xEF\xBF\xBF") == 0;
    const bool blank = byte <= ' ' || byte == 0x7F || high_control || no_character;
    i += high_control + 2 * no_character;
    if (blank && (line.empty() || line.back() == ' ')) continue;
    if (!continues_character(static_cast<char>(byte)) && width++ == limit) return line + "...";
    line += blank ? ' ' : static_cast<char>(byte);
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

std::size_t width_of(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("/._-+:,").find(static_cast<char>(c)) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  return "'" + replace_all(word, "'", R"('\'')") + "'";
}

}  // namespace trawl
