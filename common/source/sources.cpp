#include "common/source/sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "common/errors.hpp"
#include "common/source/text.hpp"

namespace trawl {
namespace {

std::string normalised(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string clean;
  clean.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r') {
      clean += text[i];
    } else if (i + 1 == text.size() || text[i + 1] != '\n') {
      clean += '\n';
    }
  }
  return clean;
}

std::string read_text(const std::string& path) {
  if (std::filesystem::is_directory(path)) throw InputError(fmt::format("{}: error: this is a folder", path));
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(fmt::format("{}: error: cannot read: {}", path, std::strerror(errno)));
  std::string text;
  char chunk[1 << 16];
  while (file.read(chunk, sizeof chunk).gcount() > 0) {
    text.append(chunk, file.gcount());
    if (text.size() > max_source_bytes) {
      throw InputError(
          fmt::format("{}: error: larger than the limit of {} MiB", path, max_source_bytes >> 20));
    }
  }
  if (text.find('\0') != std::string::npos) {
    throw InputError(
        fmt::format("{}: error: holds NUL bytes, so it is binary or UTF-16; save it as UTF-8", path));
  }
  return text;
}

}  // namespace

std::optional<FileId> Sources::open(const std::string& path) {
  for (const FileId id : files_.ids()) {
    if (files_[id].path == path) return id;
  }
  std::error_code error;
  if (sealed_ || (!std::filesystem::exists(path, error) && !error)) return std::nullopt;
  if (error) throw InputError(fmt::format("{}: error: cannot read: {}", path, error.message()));
  return add(path, read_text(path));
}

FileId Sources::add(std::string path, std::string_view text) {
  std::string clean = normalised(text);
  for (const FileId id : files_.ids()) {
    if (files_[id].path == path && files_[id].text == clean) return id;
  }
  std::vector<std::uint32_t> starts{0};
  for (std::uint32_t i = 0; i < clean.size(); ++i) {
    if (clean[i] == '\n') starts.push_back(i + 1);
  }
  line_starts_.add(std::move(starts));
  return files_.add({std::move(path), std::move(clean)});
}

std::string_view Sources::line(Position position) const {
  if (position.file == none<FileId>) return {};
  const auto& starts = line_starts_[position.file];
  if (position.line == 0 || position.line > starts.size()) return {};
  const auto rest = std::string_view(files_[position.file].text).substr(starts[position.line - 1]);
  return rest.substr(0, rest.find('\n'));
}

std::string Sources::where(Position position) const {
  if (position.file == none<FileId>) return files_.empty() ? "trawl" : files_[FileId{0}].path;
  return fmt::format("{}:{}:{}", files_[position.file].path, position.line, position.column);
}

std::string Sources::diagnostic(Position position, std::string_view severity, std::string_view cause) const {
  std::string message = fmt::format("{}: {}: {}", where(position), severity, cause);
  std::string_view text = line(position);
  if (text.empty()) return message;

  // Generated models have lines of megabytes: show a window around the column.
  constexpr std::size_t margin = 100;
  std::size_t column = std::min<std::size_t>(std::max(position.column, 1U) - 1, text.size());
  std::size_t begin = column > margin ? column - margin : 0;
  std::size_t end = std::min(column + margin, text.size());
  while (begin > 0 && begin < column && continues_character(text[begin])) ++begin;
  while (end < text.size() && end > column && continues_character(text[end])) --end;
  column -= begin;
  text = text.substr(begin, end - begin);

  std::string shown;
  std::string indent;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    shown += byte < ' ' && byte != '\t' ? '?' : text[i];
    if (i < column && !continues_character(text[i])) indent += byte == '\t' ? '\t' : ' ';
  }
  const std::string remark = severity == "error" || severity == "warning" ? remark_on_characters(text) : "";
  return fmt::format("{}\n{:>5} | {}\n      | {}^{}", message, position.line, shown, indent,
                     remark.empty() ? "" : "\nnote: " + remark);
}

void Sources::fail(Position position, std::string_view cause) const {
  throw InputError(diagnostic(position, "error", cause));
}

}  // namespace trawl
