#pragma once

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <string>

namespace trawl::testing {

/// If TRAWL_RECORD_INPUTS names a folder, keeps a test's input there for `scripts/fuzz` to start from.
inline void keep_as_seed(const std::string& path, const std::string& text) {
  const char* const folder = std::getenv("TRAWL_RECORD_INPUTS");
  if (folder == nullptr || text.size() > 1 << 16 || text.find('\0') != std::string::npos) return;
  std::ofstream(std::string(folder) + '/' + std::to_string(getpid()), std::ios::app)
      << path << '\0' << text << '\0';
}

}  // namespace trawl::testing
