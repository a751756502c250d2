#pragma once

#include <filesystem>
#include <optional>

#include "common/search/job.hpp"
#include "storage/files.hpp"

namespace trawl {

/// The files of one search: its job, its last checkpoints, and the workers' databases.
class SearchFolder {
 public:
  explicit SearchFolder(std::filesystem::path path) : path_(std::move(path)) {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Starts the folder afresh with `job`.
  void create(const Job& job) const;
  [[nodiscard]] bool has_job() const;
  /// Throws Failure if it is damaged or of a later format.
  [[nodiscard]] Job job() const;

  /// Atomic and synced. The checkpoint before it is kept, in case this one is damaged later.
  void commit(const Checkpoint& checkpoint) const;
  /// The newest checkpoint that is whole. Empty if none was committed; throws Failure if all are damaged.
  [[nodiscard]] std::optional<Checkpoint> latest() const;
  /// If not, `latest` falls back on the one before it.
  [[nodiscard]] bool has_newest_checkpoint() const;

  /// Where the lanes keep their analysis of the finished graph, as long as it may have to resume.
  [[nodiscard]] std::filesystem::path graph_folder() const { return path_ / "graph"; }
  void discard_graph() const;

  /// Progress for other processes to watch. Not synced.
  void publish(const Progress& progress) const;
  [[nodiscard]] std::optional<Progress> progress() const;

  /// Marks the calling process as a worker of this search, for as long as the descriptor is open.
  [[nodiscard]] Descriptor enlist_worker() const;
  /// Waits for the workers of an earlier start to die. Throws Failure if they do not.
  void await_workers_gone() const;

 private:
  std::filesystem::path path_;
};

}  // namespace trawl
