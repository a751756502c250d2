#pragma once

#include <algorithm>
#include <string_view>

#include "common/source/limits.hpp"

namespace trawl {

/// The length of the TOML string or comment that starts `text`; 1 if none does.
inline std::size_t toml_token_length(std::string_view text) {
  const char first = text[0];
  if (first == '#') return std::min(text.find('\n'), text.size());
  if (first != '"' && first != '\'') return 1;
  const bool is_long = text.starts_with(R"(""")") || text.starts_with("'''");
  const std::string_view quote = text.substr(0, is_long ? 3 : 1);
  std::size_t at = quote.size();
  while (at < text.size() && !text.substr(at).starts_with(quote))
    at += first == '"' && text[at] == '\\' ? 2 : 1;
  // A long string may end in quotes of its own.
  return std::min(is_long ? text.find_first_not_of(first, at) : at + 1, text.size());
}

/// To be called before a TOML file is parsed. The parser limits arrays and inline tables, but it recurses
/// without a limit over the parts of a dotted key.
inline void refuse_long_keys(const Sources& sources, FileId file) {
  std::size_t parts = 1;
  Position position{file, 1, 1};
  for (std::string_view rest = sources[file].text; !rest.empty();) {
    const std::string_view token = rest.substr(0, toml_token_length(rest));
    rest.remove_prefix(token.size());
    parts = token == "\n" || token == "=" || token == "," ? 1 : parts + (token == "." ? 1 : 0);
    check_nesting(parts, max_structure_nesting, "keys", sources, position);
    position.line += std::ranges::count(token, '\n');
  }
}

}  // namespace trawl
