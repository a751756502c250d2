#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "common/node/word_buffer.hpp"
#include "storage/files.hpp"

namespace trawl {

// A step file holds what one thread computed, for later runs to look up. It is a cache: nothing is synced,
// and whatever is missing, damaged or from another build of trawl is computed again.

/// In a search's folder: the step files of its own threads.
inline constexpr const char* steps_folder = "steps";
/// Likewise: a numbered folder for each earlier version of the model whose steps it uses.
inline constexpr const char* versions_folder = "reused";

/// Appends chunks of words, each behind its length and checksum. The file is made with the first chunk.
class StepFileWriter {
 public:
  explicit StepFileWriter(std::filesystem::path path) : path_(std::move(path)) {}

  /// False if it could not be written; then later chunks are dropped too.
  bool append(std::span<const Word> chunk);

 private:
  std::filesystem::path path_;
  Descriptor file_;
  bool failed_ = false;
};

/// Never empty. It is checked only when it is read, so that it passes through the cache once.
struct StepChunk {
  std::span<const Word> words;
  Word sum;

  [[nodiscard]] bool intact() const;
};

/// The chunks of all step files in a folder, mapped into memory.
class StepFiles {
 public:
  explicit StepFiles(const std::filesystem::path& folder);

  [[nodiscard]] const std::vector<StepChunk>& chunks() const { return chunks_; }

 private:
  void map(const std::filesystem::path& path);

  std::vector<std::shared_ptr<void>> mappings_;
  std::vector<StepChunk> chunks_;
};

/// Gives `to` the file `from`, or all files of that folder: as hard links, or else as copies. Throws
/// `std::filesystem::filesystem_error`.
void share_files(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace trawl
