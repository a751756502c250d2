#pragma once

#include <rocksdb/env.h>

#include <filesystem>
#include <memory>

namespace trawl {

/// The surroundings of a new database, which spare it the disk until its first checkpoint.
///
/// RocksDB syncs fifteen times to make a database and give it one file, so that a crash at any point leaves a
/// valid one. Ours is of no use before a checkpoint names it, so it is enough to sync each file once, then.
/// On a small model, that wait is most of the run.
class DeferredSyncs {
 public:
  DeferredSyncs();

  [[nodiscard]] rocksdb::Env* environment() const { return environment_.get(); }

  /// The first call syncs all that is in `folder`. From then on RocksDB's own syncs take effect.
  void catch_up(const std::filesystem::path& folder);

 private:
  class FileSystem;
  std::shared_ptr<FileSystem> file_system_;
  std::unique_ptr<rocksdb::Env> environment_;
};

}  // namespace trawl
