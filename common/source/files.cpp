#include "common/source/files.hpp"

#include <algorithm>
#include <filesystem>

#include "common/errors.hpp"
#include "common/source/text.hpp"

namespace trawl {

namespace fs = std::filesystem;

std::string shortened(const std::string& path) {
  std::string normal = fs::path(path).lexically_normal();
  std::error_code error;
  if (normal != path && fs::exists(path, error) && !fs::equivalent(path, normal, error)) return path;
  return normal;
}

std::string extension_of(const std::string& path) { return lower_case(fs::path(path).extension().string()); }

FileId open_file(Sources& sources, const std::string& path, Position from) {
  if (const auto file = sources.open(path)) return *file;
  if (from.file == none<FileId>) throw InputError(path + ": error: no such file");
  sources.fail(from, "there is no file " + path);
}

std::string path_beside(const Sources& sources, Position from, const std::string& name) {
  std::string path = fs::path(sources[from.file].path).parent_path() / name;
  // A stored run has its files, whatever has become of the links.
  if (std::ranges::count(sources.files(), path, &SourceFile::path) > 0) return path;
  return shortened(path);
}

}  // namespace trawl
