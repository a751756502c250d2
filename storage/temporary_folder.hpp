#pragma once

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "common/errors.hpp"

namespace trawl {

/// A new folder that only its owner can enter. It is removed with the object.
class TemporaryFolder {
 public:
  /// Its path is `prefix` and a few random letters. Throws Failure.
  explicit TemporaryFolder(const std::filesystem::path& prefix) {
    std::string pattern = std::filesystem::absolute(prefix).string() + "XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr)
      throw Failure("cannot make the folder " + pattern + ": " + std::strerror(errno));
    path_ = pattern;
  }

  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  /// Absolute.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace trawl
