#include "coordinator/run/recorded_model.hpp"

#include <filesystem>

#include "common/errors.hpp"

namespace trawl {
namespace {

std::optional<std::string> text_on_disk(const std::filesystem::path& path) {
  // A model that came through a pipe cannot be read twice.
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return std::nullopt;
  try {
    Sources sources;
    if (const auto file = sources.open(path)) return sources[*file].text;
  } catch (const InputError&) {
    // Unreadable is as good as gone.
  }
  return std::nullopt;
}

}  // namespace

RecordedSources RecordedSources::of(const Model& model) {
  const auto& files = model.sources.files();
  return {std::filesystem::current_path(), {files.begin(), files.end()}};
}

Sources RecordedSources::sealed() const {
  Sources sources;
  for (const SourceFile& file : files) sources.add(file.path, file.text);
  sources.seal();
  return sources;
}

RecordedSources::Comparison RecordedSources::compare_with_disk() const {
  Comparison comparison;
  for (const SourceFile& file : files) {
    std::optional<std::string> text = file.text;
    if (!file.path.starts_with('<')) {
      text = text_on_disk(std::filesystem::path(folder) / file.path);
      // The project may have moved, with the user in it.
      if (!text) text = text_on_disk(file.path);
    }
    if (!text) comparison.gone.push_back(file.path);
    if (text && *text != file.text) comparison.changed.push_back(file.path);
    comparison.current.add(file.path, text.value_or(file.text));
  }
  return comparison;
}

}  // namespace trawl
