#include "storage/scratch_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

#include "common/errors.hpp"

namespace trawl {

ScratchFile::ScratchFile(std::filesystem::path folder, std::size_t bytes) : folder_(std::move(folder)) {
  std::string name = folder_ / "scratch-XXXXXX";
  file_ = Descriptor(mkostemp(name.data(), O_CLOEXEC));
  if (!file_ || unlink(name.c_str()) != 0 || ftruncate(file_.number(), static_cast<off_t>(bytes)) != 0)
    fail(errno);
}

void ScratchFile::read(std::size_t offset, std::span<std::byte> bytes) const {
  const ssize_t count = pread(file_.number(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (count != std::ssize(bytes)) fail(count < 0 ? errno : EIO);
}

void ScratchFile::write(std::size_t offset, std::span<const std::byte> bytes) const {
  const ssize_t count = pwrite(file_.number(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (count != std::ssize(bytes)) fail(count < 0 ? errno : ENOSPC);
}

void ScratchFile::fail(int error) const {
  throw Failure(fmt::format("cannot write scratch data in {}: {}", folder_.string(),
                            std::generic_category().message(error)));
}

}  // namespace trawl
