#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/search/checkpoint.hpp"
#include "storage/run_folder.hpp"

namespace trawl {

enum class RunState : std::uint8_t {
  running,
  stopped,  ///< It can be resumed.
  finished,
  repeated,  ///< Finished, and its nodes went when a later run repeated it.
  damaged,
};

struct SearchEntry {
  std::uint32_t number = 0;
  std::optional<Checkpoint> checkpoint;
  /// Only while it runs.
  std::optional<Progress> progress;
};

/// What can be told of a run without taking it.
struct RunEntry {
  std::string name;
  RunState state = RunState::damaged;
  std::string command;
  std::string model;
  /// What is wrong with a damaged run.
  std::string damage;
  /// Of the last report of a finished `check`.
  std::string verdict;
  std::uint64_t bytes = 0;
  std::vector<SearchEntry> searches;

  [[nodiscard]] std::uint64_t states() const;
};

RunEntry describe_run(const RunFolder& run);

/// The size of all the runs in a store.
std::uint64_t store_bytes(const std::string& store);

/// Empty unless a store of that size deserves a word on how to clean it.
std::string size_notice(const std::string& store, std::uint64_t bytes);

}  // namespace trawl
