#pragma once

#include <rocksdb/sst_file_writer.h>

#include <condition_variable>
#include <deque>
#include <exception>
#include <filesystem>
#include <mutex>
#include <optional>
#include <thread>

#include "storage/block_codec.hpp"

namespace trawl {

/// Writes the records of one segment into table files. Any thread may call.
///
/// The caller encodes, while the records are in its cache, and a thread of the writer's waits for the disk.
/// The files bypass the page cache: filling that cost more than everything else that is done to a record.
class SegmentWriter {
 public:
  SegmentWriter(std::filesystem::path folder, const rocksdb::Options& options, RecordFormat format)
      : folder_(std::move(folder)), options_(&options), encoder_(format) {}

  /// Ids must ascend from call to call.
  void append(NodeId first, std::span<const Word> records);

  /// Syncs and closes the file with all that came since the last call, and returns its path if there is one.
  std::optional<std::string> finish();

 private:
  struct EncodedBlock {
    NodeId last;
    std::string bytes;
  };

  void end_block();
  void await_backlog_below(std::size_t bytes, std::unique_lock<std::mutex>& lock);
  void drain(const std::stop_token& stop);
  void put(const EncodedBlock& block);

  std::filesystem::path folder_;
  const rocksdb::Options* options_;

  std::mutex caller_mutex_;  ///< Guards the next two.
  BlockEncoder encoder_;
  Word block_start_ = 0;

  std::mutex queue_mutex_;  ///< Guards the next four.
  std::deque<EncodedBlock> queue_;
  std::size_t backlog_ = 0;
  std::string spare_;
  std::exception_ptr failure_;
  std::condition_variable_any queue_changed_;

  /// The thread's while there is a backlog, else the caller's.
  std::unique_ptr<rocksdb::SstFileWriter> table_;
  std::jthread thread_{[this](const std::stop_token& stop) { drain(stop); }};
};

}  // namespace trawl
