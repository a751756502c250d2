#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "common/errors.hpp"
#include "common/node/word_buffer.hpp"
#include "storage/files.hpp"

namespace trawl {

/// Counts the changes to what is stored that a reader of another format would misread.
inline constexpr Word store_format = 1;

struct DamagedFile : Failure {
  using Failure::Failure;
};

/// Replaces the file by `words`, behind a header with the format and a checksum.
void write_sealed(const std::filesystem::path& path, std::span<const Word> words, Durability durability);

/// Empty if there is no such file. Throws DamagedFile, or Failure if it is whole but of another format.
std::optional<WordBuffer> read_sealed(const std::filesystem::path& path);

}  // namespace trawl
