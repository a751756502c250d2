#pragma once

#include <algorithm>

#include "common/source/limits.hpp"
#include "common/source/sources.hpp"
#include "common/source/text.hpp"
#include "coordinator/import/toml_library.hpp"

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

/// The parser limits arrays and inline tables, but it recurses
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

/// A parsed TOML file whose nodes know their positions. All of it throws InputError.
class TomlFile {
 public:
  TomlFile(const Sources& sources, FileId file) : sources_(&sources), id_(file) {
    refuse_long_keys(sources, file);
    try {
      root_ = toml::parse(sources[file].text);
    } catch (const toml::parse_error& error) {
      fail(error.source(), error.description());
    }
  }

  [[nodiscard]] const toml::table& root() const { return root_; }

  [[nodiscard]] Position at(const toml::source_region& region) const {
    // The parser counts characters, and a position counts bytes.
    Position position{id_, std::max(region.begin.line, 1U), std::max(region.begin.column, 1U)};
    const std::string_view line = sources_->line(position);
    for (std::size_t i = 0; i < position.column && i < line.size(); ++i)
      position.column += continues_character(line[i]) ? 1 : 0;
    return position;
  }
  [[noreturn]] void fail(const toml::source_region& region, std::string_view cause) const {
    sources_->fail(at(region), cause);
  }

  [[nodiscard]] const std::string& text(const toml::node& node) const {
    if (!node.is_string()) fail(node.source(), "expected a string");
    return node.as_string()->get();
  }
  [[nodiscard]] const toml::array& list(const toml::node& node) const {
    if (!node.is_array()) fail(node.source(), "expected an array");
    return *node.as_array();
  }
  [[nodiscard]] const toml::table& table(const toml::node& node) const {
    if (!node.is_table()) fail(node.source(), "expected a table");
    return *node.as_table();
  }

 private:
  const Sources* sources_;
  FileId id_;
  toml::table root_;
};

}  // namespace trawl
