#include "storage/deferred_syncs.hpp"

#include <rocksdb/file_system.h>

#include <atomic>

#include "storage/files.hpp"

namespace trawl {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

class File : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  File(std::unique_ptr<FSWritableFile> file, const std::atomic<bool>& syncing)
      : FSWritableFileOwnerWrapper(std::move(file)), syncing_(&syncing) {}

  IOStatus Sync(const IOOptions& options, IODebugContext* debug) override {
    return *syncing_ ? FSWritableFileOwnerWrapper::Sync(options, debug) : IOStatus::OK();
  }
  IOStatus Fsync(const IOOptions& options, IODebugContext* debug) override {
    return *syncing_ ? FSWritableFileOwnerWrapper::Fsync(options, debug) : IOStatus::OK();
  }

 private:
  const std::atomic<bool>* syncing_;
};

class Directory : public rocksdb::FSDirectoryWrapper {
 public:
  Directory(std::unique_ptr<FSDirectory> directory, const std::atomic<bool>& syncing)
      : FSDirectoryWrapper(std::move(directory)), syncing_(&syncing) {}

  IOStatus Fsync(const IOOptions& options, IODebugContext* debug) override {
    return *syncing_ ? FSDirectoryWrapper::Fsync(options, debug) : IOStatus::OK();
  }
  IOStatus FsyncWithDirOptions(const IOOptions& options, IODebugContext* debug,
                               const rocksdb::DirFsyncOptions& reason) override {
    return *syncing_ ? FSDirectoryWrapper::FsyncWithDirOptions(options, debug, reason) : IOStatus::OK();
  }

 private:
  const std::atomic<bool>* syncing_;
};

}  // namespace

class DeferredSyncs::FileSystem : public rocksdb::FileSystemWrapper {
 public:
  FileSystem() : FileSystemWrapper(Default()) {}

  [[nodiscard]] const char* Name() const override { return "DeferredSyncs"; }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file, IODebugContext* debug) override {
    // RocksDB would write its options and parse them back, which takes longer than the rest of opening.
    // Nothing needs the file, and RocksDB goes on without it.
    if (std::filesystem::path(path).filename().string().starts_with("OPTIONS-"))
      return IOStatus::NotSupported();
    return wrap<File>(target()->NewWritableFile(path, options, file, debug), *file);
  }
  IOStatus ReopenWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                              std::unique_ptr<rocksdb::FSWritableFile>* file,
                              IODebugContext* debug) override {
    return wrap<File>(target()->ReopenWritableFile(path, options, file, debug), *file);
  }
  IOStatus NewDirectory(const std::string& path, const IOOptions& options,
                        std::unique_ptr<rocksdb::FSDirectory>* directory, IODebugContext* debug) override {
    return wrap<Directory>(target()->NewDirectory(path, options, directory, debug), *directory);
  }

  std::atomic<bool> syncing = false;

 private:
  template <class Wrapper, class Opened>
  IOStatus wrap(IOStatus status, std::unique_ptr<Opened>& opened) {
    if (status.ok()) opened = std::make_unique<Wrapper>(std::move(opened), syncing);
    return status;
  }
};

DeferredSyncs::DeferredSyncs()
    : file_system_(std::make_shared<FileSystem>()), environment_(rocksdb::NewCompositeEnv(file_system_)) {}

void DeferredSyncs::catch_up(const std::filesystem::path& folder) {
  if (!file_system_->syncing.exchange(true)) sync_folder_and_files(folder);
}

}  // namespace trawl
