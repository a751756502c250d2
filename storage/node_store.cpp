#include "storage/node_store.hpp"

#include <endian.h>
#include <fmt/core.h>
#include <rocksdb/db.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>

#include <future>
#include <map>
#include <mutex>

#include "common/errors.hpp"
#include "storage/block_codec.hpp"
#include "storage/files.hpp"

// Blocks come in the order of their keys and never change, so RocksDB's log, memory table and compaction
// have nothing to do. Each thread writes a table file of its own, and a sync hands these to the database.

namespace trawl {
namespace {

namespace fs = std::filesystem;

void check(const rocksdb::Status& status, std::string_view action, const fs::path& folder) {
  if (status.ok()) return;
  throw Failure(fmt::format("cannot {} the nodes in {}: {}", action, folder.string(), status.ToString()));
}

/// A block's key is the id of its last node, big-endian: one seek for any id then lands on its block.
class Key {
 public:
  explicit Key(NodeId id) : bytes_(htobe64(static_cast<Word>(id))) {}
  [[nodiscard]] rocksdb::Slice slice() const {
    return {reinterpret_cast<const char*>(&bytes_), sizeof bytes_};
  }

  static Word id_in(rocksdb::Slice key) {
    Word bytes = 0;
    key.ToStringView().copy(reinterpret_cast<char*>(&bytes), sizeof bytes);
    return be64toh(bytes);
  }

 private:
  Word bytes_;
};

/// Readers must write nothing into the folder, and errors reach the user as statuses.
class NoLog : public rocksdb::Logger {
 public:
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

rocksdb::Options database_options() {
  rocksdb::BlockBasedTableOptions table;
  table.checksum = rocksdb::kXXH3;
  table.no_block_cache = true;
  table.index_shortening = rocksdb::BlockBasedTableOptions::IndexShorteningMode::kNoShortening;

  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.compression = rocksdb::kNoCompression;
  options.disable_auto_compactions = true;
  options.allow_fallocate = false;
  options.info_log = std::make_shared<NoLog>();
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  options.skip_stats_update_on_db_open = true;
  options.max_file_opening_threads = 1;
  options.max_open_files = 32;
  options.table_cache_numshardbits = 0;
  return options;
}

void read_block(rocksdb::DB& database, RecordFormat format, NodeId id, Block& block) {
  block.count = 0;
  const std::unique_ptr<rocksdb::Iterator> cursor(database.NewIterator({}));
  cursor->Seek(Key(id).slice());
  check(cursor->status(), "read", database.GetName());
  if (cursor->Valid()) {
    const Word last = Key::id_in(cursor->key());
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

/// The blocks of one segment since the last sync. They are encoded on the caller's thread, while the records
/// are in its cache; the kernel writes them out in the background.
class SegmentFile {
 public:
  SegmentFile(fs::path path, const rocksdb::Options& options, RecordFormat format)
      : path_(std::move(path)), options_(&options), encoder_(format) {}

  void append(NodeId first, std::span<const Word> records) {
    const std::lock_guard lock(mutex_);
    if (static_cast<Word>(first) != block_start_ + encoder_.count()) {
      write_block();
      block_start_ = static_cast<Word>(first);
    }
    while (!records.empty()) {
      records = encoder_.add(records);
      if (encoder_.full()) write_block();
    }
  }

  /// Syncs and closes the file, and adds its path to `finished` unless it holds nothing.
  void finish(std::vector<std::string>& finished) {
    const std::lock_guard lock(mutex_);
    write_block();
    if (!table_) return;
    rocksdb::ExternalSstFileInfo file;
    check(table_->Finish(&file), "write", path_.parent_path());
    table_.reset();
    finished.push_back(file.file_path);
  }

 private:
  void write_block() {
    if (encoder_.count() == 0) return;
    if (!table_) open_table();
    block_start_ += encoder_.count();
    check(table_->Put(Key(NodeId{block_start_ - 1}).slice(), encoder_.finish()), "write",
          path_.parent_path());
  }

  void open_table() {
    rocksdb::EnvOptions file(*options_);
    file.bytes_per_sync = 8 << 20;  // The disk starts early, so that a checkpoint has little to wait for.
    file.writable_file_max_buffer_size = 64 << 10;
    table_ =
        std::make_unique<rocksdb::SstFileWriter>(file, *options_, nullptr, /*invalidate_page_cache=*/false);
    check(table_->Open(fmt::format("{}-{}.new", path_.string(), index_in_segment(NodeId{block_start_}))),
          "write", path_.parent_path());
  }

  fs::path path_;
  const rocksdb::Options* options_;
  std::mutex mutex_;
  BlockEncoder encoder_;
  Word block_start_ = 0;
  std::unique_ptr<rocksdb::SstFileWriter> table_;
};

class GrowingDatabase : public NodeWriter {
 public:
  GrowingDatabase(const fs::path& folder, RecordFormat format) : folder_(folder), format_(format) {
    remove_path(folder);
    make_folder(folder);
    options_.create_if_missing = true;
    database_ = std::async(std::launch::async, [this] {
      rocksdb::DB* database = nullptr;
      check(rocksdb::DB::Open(options_, folder_, &database), "write", folder_);
      return std::unique_ptr<rocksdb::DB>(database);
    });
  }

  void append(NodeId first, std::uint64_t /*count*/, std::span<const Word> records) override {
    unless_broken([&] { file_of(segment_of(first)).append(first, records); });
  }

  void sync() override {
    const std::lock_guard lock(sync_mutex_);
    unless_broken([&] {
      std::vector<std::string> finished;
      for (SegmentFile* file : files()) file->finish(finished);
      rocksdb::DB& database = *database_.get();
      if (finished.empty()) return;
      rocksdb::IngestExternalFileOptions ingestion;
      ingestion.move_files = true;
      ingestion.write_global_seqno = false;
      ingestion.snapshot_consistency = false;
      check(database.IngestExternalFile(finished, ingestion), "write", folder_);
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

  SegmentFile& file_of(std::uint32_t segment) {
    const std::lock_guard lock(mutex_);
    auto& file = files_[segment];
    if (!file) file = std::make_unique<SegmentFile>(folder_ / std::to_string(segment), options_, format_);
    return *file;
  }

  std::vector<SegmentFile*> files() {
    const std::lock_guard lock(mutex_);
    std::vector<SegmentFile*> all;
    all.reserve(files_.size());
    for (const auto& [segment, file] : files_) all.push_back(file.get());
    return all;
  }

  fs::path folder_;
  RecordFormat format_;
  rocksdb::Options options_ = database_options();
  std::mutex sync_mutex_;
  std::mutex mutex_;  ///< Guards `files_` and `failure_`.
  std::map<std::uint32_t, std::unique_ptr<SegmentFile>> files_;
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
