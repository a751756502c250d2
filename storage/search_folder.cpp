#include "storage/search_folder.hpp"

#include <fmt/core.h>

#include "common/wire/search_codec.hpp"
#include "storage/sealed_file.hpp"

namespace trawl {
namespace {

namespace fs = std::filesystem;

constexpr const char* job_file = "job";
constexpr const char* newest_file = "checkpoint";
constexpr const char* older_file = "checkpoint.older";
constexpr const char* progress_file = "progress";
constexpr const char* workers_file = "workers.lock";

/// A killed process keeps its locks until its memory is freed, which takes seconds if that is large.
constexpr std::chrono::seconds patience_with_workers{30};

bool is_whole(const fs::path& path) {
  try {
    return read_sealed(path).has_value();
  } catch (const DamagedFile&) {
    return false;
  }
}

Descriptor lock_workers(const fs::path& folder, Sharing sharing) {
  Descriptor lock = lock_file(folder / workers_file, sharing, patience_with_workers);
  if (!lock) throw Failure(fmt::format("workers of an earlier start still run in {}", folder.string()));
  return lock;
}

}  // namespace

void SearchFolder::create(const Job& job) const {
  if (!make_folder(path_)) {
    // It goes in one step, so that a crash cannot leave half of its files to pass for a damaged search.
    const fs::path discarded = path_.string() + ".discarded";
    remove_path(discarded);
    fs::rename(path_, discarded);
    remove_path(discarded);
    make_folder(path_);
  }
  write_sealed(path_ / job_file, encode(job).words(), Durability::synced);
}

bool SearchFolder::has_job() const {
  std::error_code ignored;
  return fs::exists(path_ / job_file, ignored);
}

Job SearchFolder::job() const {
  const auto words = read_sealed(path_ / job_file);
  if (!words) throw Failure(fmt::format("{} is missing", (path_ / job_file).string()));
  return decode_job(words->words());
}

void SearchFolder::commit(const Checkpoint& checkpoint) const {
  // Whatever fails from here on, the last whole checkpoint stays under one of the two names.
  if (has_newest_checkpoint()) {
    std::error_code error;
    fs::rename(path_ / newest_file, path_ / older_file, error);
    if (error) throw Failure(fmt::format("cannot checkpoint in {}: {}", path_.string(), error.message()));
  }
  write_sealed(path_ / newest_file, encode(checkpoint).words(), Durability::synced);
}

std::optional<Checkpoint> SearchFolder::latest() const {
  std::string damage;
  for (const char* file : {newest_file, older_file}) {
    try {
      if (const auto words = read_sealed(path_ / file)) return decode_checkpoint(words->words());
    } catch (const DamagedFile& error) {
      damage = error.what();
    }
  }
  if (!damage.empty()) throw Failure("no checkpoint is left to go on from: " + damage);
  return std::nullopt;
}

bool SearchFolder::has_newest_checkpoint() const { return is_whole(path_ / newest_file); }

void SearchFolder::discard_graph() const {
  std::error_code
      ignored;  // Other workers may still be closing their parts, and `clean` removes what is left.
  fs::remove_all(graph_folder(), ignored);
}

void SearchFolder::publish(const Progress& progress) const {
  write_sealed(path_ / progress_file, encode(progress).words(), Durability::cached);
}

std::optional<Progress> SearchFolder::progress() const {
  try {
    const auto words = read_sealed(path_ / progress_file);
    return words ? std::optional(decode_progress(words->words())) : std::nullopt;
  } catch (const Failure&) {
    return std::nullopt;  // It is never synced, so a power cut may tear it.
  }
}

Descriptor SearchFolder::enlist_worker() const { return lock_workers(path_, Sharing::shared); }

void SearchFolder::await_workers_gone() const {
  if (is_locked(path_ / workers_file)) lock_workers(path_, Sharing::exclusive);
}

}  // namespace trawl
