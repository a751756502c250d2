#pragma once

#include <filesystem>
#include <string>

namespace trawl {

/// For an argument that names a file or a run. A run is a folder, and its name has no extension.
inline bool names_file(const std::string& word, const std::filesystem::path& store) {
  std::error_code error;
  if (word.empty() || std::filesystem::is_directory(word, error) ||
      std::filesystem::is_directory(store / word, error)) {
    return false;
  }
  return std::filesystem::exists(word, error) || std::filesystem::path(word).has_extension();
}

}  // namespace trawl
