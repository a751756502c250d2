#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/table.hpp"

namespace trawl {

enum class FileId : std::uint32_t {};

/// A place in a source file. Lines and columns count from 1, columns in bytes.
struct Position {
  FileId file = none<FileId>;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  auto operator<=>(const Position&) const = default;
};

struct SourceFile {
  std::string path;  ///< As the user or an include wrote it; `<--ltl>` and the like for option text.
  std::string text;  ///< Without a byte-order mark, and with LF line ends.
};

inline constexpr std::size_t max_source_bytes = std::size_t{64} << 20;

/// Every text that a model was made from. Runs and traces keep a copy, so that they outlive edits.
class Sources {
 public:
  /// The file at `path`: the copy held here if there is one, else read from disk. Empty if it is missing.
  /// Throws InputError if it exists but cannot be used.
  std::optional<FileId> open(const std::string& path);

  /// Holds `text` under `path`, replacing nothing: an equal file that is already here is reused.
  FileId add(std::string path, std::string_view text);

  /// From now on `open` never reads the disk.
  void seal() { sealed_ = true; }

  [[nodiscard]] const SourceFile& operator[](FileId id) const { return files_[id]; }
  [[nodiscard]] const Table<FileId, SourceFile>& files() const { return files_; }

  /// The line that holds `position`, without its line end.
  [[nodiscard]] std::string_view line(Position position) const;

  /// `path:line:column`.
  [[nodiscard]] std::string where(Position position) const;

  /// `path:line:column: severity: cause`, then the line and a caret.
  [[nodiscard]] std::string diagnostic(Position position, std::string_view severity,
                                       std::string_view cause) const;

  /// Throws an InputError with the diagnostic.
  [[noreturn]] void fail(Position position, std::string_view cause) const;

 private:
  Table<FileId, SourceFile> files_;
  Table<FileId, std::vector<std::uint32_t>> line_starts_;
  bool sealed_ = false;
};

}  // namespace trawl
