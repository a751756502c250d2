#pragma once

#include "coordinator/run/run_record.hpp"
#include "storage/run_folder.hpp"

namespace trawl {

/// A run in a store, taken by this process: its record, and the small files beside its searches.
class StoredRun {
 public:
  static StoredRun create(const std::string& store, const std::string& label, RunRecord record);
  /// As `RunFolder::open`. Throws InputError if its nodes were dropped.
  static StoredRun open(const std::string& store, const std::string& name);

  // What can be read of a run without taking it.
  static RunRecord record_of(const RunFolder& folder);
  static bool is_finished(const RunFolder& folder);
  static bool was_repeated(const RunFolder& folder);
  /// Empty unless it is a finished `check`.
  static std::string verdict_of(const RunFolder& folder);

  [[nodiscard]] const RunRecord& record() const { return record_; }
  [[nodiscard]] const RunFolder& folder() const { return folder_; }

  /// `ImportOptions::outgrown` of a search. One that has none of its own has that of the search before,
  /// if both are of the `same_model`.
  [[nodiscard]] std::vector<std::uint32_t> room(std::uint32_t search, bool same_model) const;
  void set_room(std::uint32_t search, const std::vector<std::uint32_t>& keys) const;

  /// Notes that no search is left to resume, and drops the nodes of an earlier finished run that is the same.
  void finish(std::string_view verdict) const;

 private:
  StoredRun(RunFolder folder, RunRecord record) : folder_(std::move(folder)), record_(std::move(record)) {}

  RunFolder folder_;
  RunRecord record_;
};

}  // namespace trawl
