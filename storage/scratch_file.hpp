#pragma once

#include <cstddef>
#include <span>

#include "storage/files.hpp"

namespace trawl {

/// A file of zeros with no name, so that not even a kill leaves it behind. Errors are thrown as Failure.
class ScratchFile {
 public:
  ScratchFile(std::filesystem::path folder, std::size_t bytes);

  void read(std::size_t offset, std::span<std::byte> bytes) const;
  void write(std::size_t offset, std::span<const std::byte> bytes) const;

 private:
  [[noreturn]] void fail(int error) const;

  std::filesystem::path folder_;
  Descriptor file_;
};

}  // namespace trawl
