#include "storage/node_store.hpp"

#include <fmt/core.h>
#include <rocksdb/db.h>

#include <future>
#include <map>
#include <mutex>

#include "common/errors.hpp"
#include "storage/block_codec.hpp"
#include "storage/database.hpp"
#include "storage/deferred_syncs.hpp"
#include "storage/files.hpp"
#include "storage/segment_writer.hpp"

// Blocks come in the order of their keys and never change, so RocksDB's log, memory table and compaction
// have nothing to do. Each segment gets a table file of its own, and a sync hands these to the database.

namespace trawl {
namespace {

namespace fs = std::filesystem;

void read_block(rocksdb::DB& database, RecordFormat format, NodeId id, Block& block) {
  block.count = 0;
  const std::unique_ptr<rocksdb::Iterator> cursor(database.NewIterator({}));
  cursor->Seek(BlockKey(id).slice());
  check(cursor->status(), "read", database.GetName());
  if (cursor->Valid()) {
    const Word last = BlockKey::id_in(cursor->key());
    const std::uint64_t count = decode_block(cursor->value().ToStringView(), format, block.records);
    block.first = NodeId{last - count + 1};
    if (last - static_cast<Word>(id) < count) block.count = count;
  }
  if (block.count == 0) {
    throw Failure(fmt::format("node {} of segment {} is missing or damaged in {}", index_in_segment(id),
                              segment_of(id), database.GetName()));
  }
}

class FinishedDatabase : public NodeReader {
 public:
  FinishedDatabase(const fs::path& folder, RecordFormat format) : format_(format) {
    rocksdb::DB* database = nullptr;
    check(rocksdb::DB::OpenForReadOnly(database_options(), folder, &database), "read", folder);
    database_.reset(database);
  }

  void read(NodeId id, Block& block) override { read_block(*database_, format_, id, block); }

 private:
  RecordFormat format_;
  std::unique_ptr<rocksdb::DB> database_;
};

class GrowingDatabase : public NodeWriter {
 public:
  GrowingDatabase(const fs::path& folder, RecordFormat format) : folder_(folder), format_(format) {
    remove_path(folder);
    make_folder(folder);
    options_.create_if_missing = true;
    options_.env = syncs_.environment();
    database_ = std::async(std::launch::async, [this] {
      rocksdb::DB* database = nullptr;
      check(rocksdb::DB::Open(options_, folder_, &database), "write", folder_);
      return std::unique_ptr<rocksdb::DB>(database);
    });
  }

  void append(NodeId first, std::uint64_t /*count*/, std::span<const Word> records) override {
    unless_broken([&] { writer_of(segment_of(first)).append(first, records); });
  }

  void sync() override {
    const std::lock_guard lock(sync_mutex_);
    unless_broken([&] {
      std::vector<std::string> finished;
      for (SegmentWriter* writer : writers()) {
        if (auto file = writer->finish()) finished.push_back(std::move(*file));
      }
      rocksdb::DB& database = *database_.get();
      rocksdb::IngestExternalFileOptions ingestion;
      ingestion.move_files = true;
      ingestion.write_global_seqno = false;
      ingestion.snapshot_consistency = false;
      if (!finished.empty()) check(database.IngestExternalFile(finished, ingestion), "write", folder_);
      syncs_.catch_up(folder_);
    });
  }

  void read(NodeId id, Block& block) override { read_block(*database_.get(), format_, id, block); }

 private:
  /// After a failed write some blocks are lost, so no later sync may succeed.
  template <class Write>
  void unless_broken(const Write& write) {
    if (const std::lock_guard lock(mutex_); !failure_.empty()) throw Failure(failure_);
    try {
      write();
    } catch (const std::exception& error) {
      const std::lock_guard lock(mutex_);
      if (failure_.empty()) failure_ = error.what();
      throw;
    }
  }

  SegmentWriter& writer_of(std::uint32_t segment) {
    const std::lock_guard lock(mutex_);
    auto& writer = writers_[segment];
    if (!writer) writer = std::make_unique<SegmentWriter>(folder_, options_, format_);
    return *writer;
  }

  std::vector<SegmentWriter*> writers() {
    const std::lock_guard lock(mutex_);
    std::vector<SegmentWriter*> all;
    all.reserve(writers_.size());
    for (const auto& [segment, writer] : writers_) all.push_back(writer.get());
    return all;
  }

  fs::path folder_;
  RecordFormat format_;
  DeferredSyncs syncs_;
  rocksdb::Options options_ = database_options();
  std::mutex sync_mutex_;
  std::mutex mutex_;  ///< Guards `writers_` and `failure_`.
  std::map<std::uint32_t, std::unique_ptr<SegmentWriter>> writers_;
  std::string failure_;
  /// Last, so that its thread is joined before anything that it uses goes.
  std::shared_future<std::unique_ptr<rocksdb::DB>> database_;
};

}  // namespace

std::unique_ptr<NodeWriter> create_node_database(const fs::path& folder, RecordFormat format) {
  return std::make_unique<GrowingDatabase>(folder, format);
}

std::unique_ptr<NodeReader> open_node_database(const fs::path& folder, RecordFormat format) {
  return std::make_unique<FinishedDatabase>(folder, format);
}

}  // namespace trawl
