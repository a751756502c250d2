#include "coordinator/import/harness/harness.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "common/errors.hpp"
#include "common/source/files.hpp"

namespace trawl::harness {
namespace {

namespace fs = std::filesystem;

bool is_promela(const std::string& path) {
  const std::vector<std::string>& known = language_for({.language = "promela"}).extensions;
  return std::ranges::count(known, extension_of(path)) > 0;
}

}  // namespace

bool Harness::follows_modex() const {
  return std::ranges::any_of(
      defines, [](const std::string& each) { return each == "MODEX" || each.starts_with("MODEX="); });
}

bool Harness::has_promela() const {
  using enum Extraction::Kind;
  const auto is_for_promela = [](Extraction::Kind kind) { return kind == inlined || kind == body; };
  const auto has_text = [](const auto& named) {
    return std::ranges::count(named.second.entries(), Entry::Kind::promela, &Entry::kind) > 0;
  };
  return !drivers.empty() || !late_drivers.empty() || std::ranges::any_of(tables, has_text) ||
         std::ranges::any_of(extractions, is_for_promela, &Extraction::kind);
}

std::string in_either_case(Sources& sources, const std::string& path) {
  std::string capitals = path;
  const auto extension = capitals.end() - std::ssize(extension_of(path));
  std::transform(extension, capitals.end(), extension,
                 [](unsigned char letter) { return std::toupper(letter); });
  return !sources.open(path) && sources.open(capitals) ? capitals : path;
}

Harness find_harness(const ImportOptions& options, Sources& sources) {
  Harness harness{.defines = options.defines, .include_folders = options.include_folders};
  std::vector<std::string> paths{options.path};
  paths.insert(paths.end(), options.more_paths.begin(), options.more_paths.end());
  std::vector<std::string> harnesses;
  std::vector<std::string> tables;
  for (const std::string& path : paths) {
    const FileId file = open_file(sources, path);
    const std::string extension = extension_of(path);
    if (is_promela(path)) {
      harness.drivers.push_back(whole_file(sources, file));
    } else {
      (extension == ".prx" ? harnesses : extension == ".lut" ? tables : harness.files).push_back(path);
    }
  }
  const auto look_beside = [&](const char* extension, std::vector<std::string>& found) {
    if (!found.empty() || harness.files.empty()) return;
    const std::string path = in_either_case(sources, fs::path(harness.files[0]).replace_extension(extension));
    (sources.open(path) ? found : harness.absent).push_back(path);
  };
  look_beside(".prx", harnesses);
  for (const std::string& path : harnesses) read_prx(sources, open_file(sources, path), harness);
  if (harness.files.empty()) throw InputError(options.path + ": error: name the C file first");
  for (const std::string& path : harness.files) open_file(sources, path);

  harness.table_path = tables.empty()
                           ? in_either_case(sources, fs::path(harness.files[0]).replace_extension(".lut"))
                           : tables[0];
  // The harness may have given that table to some functions only.
  if (!harness.tables.contains(fs::path(harness.table_path).stem())) look_beside(".lut", tables);
  for (const std::string& path : tables)
    harness.tables[""].read(sources, whole_file(sources, open_file(sources, path)));
  return harness;
}

}  // namespace trawl::harness
