#include "storage/segment_writer.hpp"

#include <fmt/core.h>

#include "storage/database.hpp"

namespace trawl {
namespace {

/// Rides out a disk that stalls for a tenth of a second. It is only filled when that happens.
constexpr std::size_t most_backlog = 16 << 20;

std::unique_ptr<rocksdb::SstFileWriter> open_table(const std::filesystem::path& path,
                                                   const rocksdb::Options& options) {
  rocksdb::EnvOptions file(options);
  file.writable_file_max_buffer_size = 1 << 20;
  rocksdb::Status status;
  for (const bool direct : {true, false}) {  // Not every file system has direct writes.
    file.use_direct_writes = direct;
    auto table =
        std::make_unique<rocksdb::SstFileWriter>(file, options, nullptr, /*invalidate_page_cache=*/false);
    status = table->Open(path);
    if (status.ok()) return table;
  }
  check(status, "write", path.parent_path());
  return nullptr;
}

}  // namespace

void SegmentWriter::append(NodeId first, std::span<const Word> records) {
  const std::lock_guard calling(caller_mutex_);
  if (static_cast<Word>(first) != block_start_ + encoder_.count()) {
    end_block();
    block_start_ = static_cast<Word>(first);
  }
  while (!records.empty()) {
    records = encoder_.add(records);
    if (encoder_.full()) end_block();
  }
}

std::optional<std::string> SegmentWriter::finish() {
  const std::lock_guard calling(caller_mutex_);
  end_block();
  std::unique_lock lock(queue_mutex_);
  await_backlog_below(1, lock);
  if (!table_) return std::nullopt;
  rocksdb::ExternalSstFileInfo file;
  check(std::exchange(table_, nullptr)->Finish(&file), "write", folder_);
  return file.file_path;
}

void SegmentWriter::end_block() {
  if (encoder_.count() == 0) return;
  std::unique_lock lock(queue_mutex_);
  await_backlog_below(most_backlog, lock);
  block_start_ += encoder_.count();
  EncodedBlock block{NodeId{block_start_ - 1}, std::exchange(spare_, {})};
  encoder_.finish(block.bytes);
  backlog_ += block.bytes.size();
  queue_.push_back(std::move(block));
  lock.unlock();
  queue_changed_.notify_all();
}

void SegmentWriter::await_backlog_below(std::size_t bytes, std::unique_lock<std::mutex>& lock) {
  queue_changed_.wait(lock, [&] { return backlog_ < bytes || failure_; });
  if (failure_) std::rethrow_exception(failure_);
}

void SegmentWriter::drain(const std::stop_token& stop) {
  std::unique_lock lock(queue_mutex_);
  while (!failure_ && queue_changed_.wait(lock, stop, [this] { return !queue_.empty(); })) {
    EncodedBlock block = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    std::exception_ptr failure;
    try {
      put(block);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    backlog_ -= block.bytes.size();
    spare_ = std::move(block.bytes);
    queue_changed_.notify_all();
  }
}

void SegmentWriter::put(const EncodedBlock& block) {
  if (!table_) {
    const auto name = fmt::format("{}-{}.new", segment_of(block.last), index_in_segment(block.last));
    table_ = open_table(folder_ / name, *options_);
  }
  check(table_->Put(BlockKey(block.last).slice(), block.bytes), "write", folder_);
}

}  // namespace trawl
