#include "coordinator/export/output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "common/errors.hpp"
#include "storage/files.hpp"

namespace trawl {

void require_writable(const std::string& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) throw InputError(path + ": error: this is a folder");
  const bool exists = std::filesystem::exists(path, error);
  const std::string target = exists ? path : std::filesystem::absolute(path).parent_path().string();
  if (access(target.c_str(), W_OK) != 0) {
    throw InputError(fmt::format("{}: error: cannot write: {}", path, std::strerror(errno)));
  }
}

void write_output(const std::string& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  file.write(text.data(), static_cast<std::streamsize>(text.size()));
  file.close();
  if (!file) throw Failure(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
}

void rewrite_file(const std::string& path, std::string_view text) {
  if (!std::filesystem::exists(path)) return write_output(path, text);
  const std::filesystem::path real = std::filesystem::canonical(path);
  const std::filesystem::perms permissions = std::filesystem::status(real).permissions();
  replace_file(real, {text}, Durability::synced);
  std::filesystem::permissions(real, permissions);
}

}  // namespace trawl
