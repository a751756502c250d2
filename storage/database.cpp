#include "storage/database.hpp"

#include <fmt/core.h>
#include <rocksdb/table.h>

#include "common/errors.hpp"

namespace trawl {
namespace {

/// Readers must write nothing into the folder, and errors reach the user as statuses.
class NoLog : public rocksdb::Logger {
 public:
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

}  // namespace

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
  options.fail_if_options_file_error = false;  // DeferredSyncs declines to write that file.
  options.info_log = std::make_shared<NoLog>();
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  options.skip_stats_update_on_db_open = true;
  options.max_file_opening_threads = 1;
  options.max_open_files = 32;
  options.table_cache_numshardbits = 0;
  return options;
}

void check(const rocksdb::Status& status, std::string_view action, const std::filesystem::path& folder) {
  if (status.ok()) return;
  throw Failure(fmt::format("cannot {} the nodes in {}: {}", action, folder.string(), status.ToString()));
}

}  // namespace trawl
