#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "common/source/files.hpp"

namespace trawl {

// A user's text, written into generated source.

/// A literal that C, C++ and Java all read as `text`.
inline std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char byte : text) {
    const bool trigraph = byte == '?' && literal.back() == '?';
    const bool plain = byte >= ' ' && byte != '"' && byte != '\\' && !trigraph;
    literal += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:03o}", byte);
  }
  return literal + '"';
}

/// The line with which C or Promela includes the file from anywhere. Empty if its name would need escapes,
/// which such a line lacks.
inline std::optional<std::string> include_line(const std::filesystem::path& file) {
  const std::string path = shortened(std::filesystem::absolute(file));
  if (path.find_first_of("\"\\\r\n") != std::string::npos) return std::nullopt;
  return "#include \"" + path + '"';
}

}  // namespace trawl
