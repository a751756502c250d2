#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace trawl {

/// "1,234,567".
std::string grouped(std::uint64_t number);
/// "1.2M".
std::string rounded(double number);
/// "1 state", "2,000 states".
std::string counted(std::uint64_t number, std::string_view noun);
std::string size_text(std::uint64_t bytes);
std::string duration_text(double seconds);
std::string joined(const std::vector<std::string>& parts, std::string_view separator);

/// `text` if it is valid UTF-8, else its reading as Latin-1.
std::string as_utf8(std::string_view text);
/// A user's text as one line of UTF-8 without control characters, cut to `limit` characters with "...".
std::string one_line(std::string_view text, std::size_t limit = 200);
/// The characters in UTF-8 `text`.
std::size_t width_of(std::string_view text);
/// `word` as a shell reads it back.
std::string shell_word(const std::string& word);

}  // namespace trawl
