#include "storage/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <thread>
#include <vector>

#include "common/errors.hpp"
#include "storage/append.hpp"

namespace trawl {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view action, const fs::path& path, int error = errno) {
  throw Failure(
      fmt::format("cannot {} {}: {}", action, path.string(), std::generic_category().message(error)));
}

Descriptor open_path(const fs::path& path, int flags) {
  return Descriptor(open(path.c_str(), flags | O_CLOEXEC, 0666));
}

fs::path parent_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

bool write_all(const Descriptor& file, std::initializer_list<std::string_view> parts) {
  for (std::string_view part : parts) {
    while (!part.empty()) {
      const ssize_t written = write(file.number(), part.data(), part.size());
      if (written < 0 && errno != EINTR) return false;
      if (written > 0) part.remove_prefix(written);
    }
  }
  return true;
}

void sync_path(const fs::path& path) {
  const Descriptor file = open_path(path, O_RDONLY);
  // Some network file systems have no sync for folders, and answer EINVAL.
  if (!file || (fsync(file.number()) != 0 && errno != EINVAL)) fail("sync", path);
}

struct flock whole_file(Sharing sharing) {
  return {.l_type = static_cast<short>(sharing == Sharing::shared ? F_RDLCK : F_WRLCK), .l_whence = SEEK_SET};
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

void replace_file(const fs::path& path, std::initializer_list<std::string_view> parts,
                  Durability durability) {
  const bool synced = durability == Durability::synced;
  const fs::path draft = fmt::format("{}.{}.new", path.string(), syscall(SYS_gettid));
  const Descriptor file = open_path(draft, O_WRONLY | O_CREAT | O_TRUNC);
  if (!file || !write_all(file, parts) || (synced && fdatasync(file.number()) != 0) ||
      rename(draft.c_str(), path.c_str()) != 0) {
    const int error = errno;
    unlink(draft.c_str());
    fail("write", path, error);
  }
  if (synced) sync_path(parent_of(path));
}

void append_to_file(const fs::path& path, std::string_view text) {
  const Descriptor file = open_path(path, O_WRONLY | O_APPEND);
  if (!file || !write_all(file, {text}) || fdatasync(file.number()) != 0) fail("write", path);
}

std::optional<std::string> file_contents(const fs::path& path) {
  const Descriptor file = open_path(path, O_RDONLY);
  if (!file && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  if (!file) fail("read", path);
  std::string contents;
  char chunk[1 << 16];
  while (const ssize_t count = read(file.number(), chunk, sizeof chunk)) {
    if (count < 0 && errno != EINTR) fail("read", path);
    if (count > 0) contents.append(chunk, count);
  }
  return contents;
}

void sync_folder_and_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) files.push_back(entry.path());
  if (error) fail("sync", folder, error.value());
  // With all writes under way first, one commit of the file system's journal covers them.
  std::erase_if(files, [](const fs::path& path) {
    const Descriptor file = open_path(path, O_RDONLY);
    if (!file) return errno == ENOENT;
    sync_file_range(file.number(), 0, 0, SYNC_FILE_RANGE_WRITE);
    return lseek(file.number(), 0, SEEK_END) == 0;
  });
  for (const fs::path& path : files) sync_path(path);
  sync_path(folder);
}

bool make_folder(const fs::path& path) {
  int result = mkdir(path.c_str(), 0777);
  if (result != 0 && errno == ENOENT && path.has_parent_path()) {
    make_folder(path.parent_path());
    result = mkdir(path.c_str(), 0777);
  }
  if (result != 0 && errno == EEXIST) return false;
  if (result != 0) fail("make the folder", path);
  sync_path(parent_of(path));
  return true;
}

void remove_path(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (error) fail("remove", path, error.value());
}

// Locks of open files, unlike those of processes, also keep out other threads, and they work over NFS.
Descriptor lock_file(const fs::path& path, Sharing sharing, std::chrono::milliseconds patience) {
  Descriptor file = open_path(path, O_RDWR | O_CREAT);
  if (!file) fail("lock", path);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  struct flock range = whole_file(sharing);
  while (fcntl(file.number(), F_OFD_SETLK, &range) != 0) {
    if (errno != EAGAIN && errno != EACCES) fail("lock", path);
    if (std::chrono::steady_clock::now() >= deadline) return Descriptor();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return file;
}

bool is_locked(const fs::path& path) {
  const Descriptor file = open_path(path, O_RDONLY);
  struct flock range = whole_file(Sharing::exclusive);
  return file && fcntl(file.number(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

}  // namespace trawl
