#pragma once

#include "common/search/job.hpp"
#include "coordinator/run/watcher.hpp"

namespace trawl {

struct Sample {
  double seconds = 0;
  std::uint64_t states = 0;
  std::uint64_t frontier = 0;
  std::uint64_t memory_bytes = 0;
};

/// Notes a search's progress in its folder, ever more seldom, and passes everything on to another watcher.
class Timeline final : public Watcher {
 public:
  Timeline(const Start& start, Watcher& next) : start_(start), next_(next) {}

  void show(const Progress& progress) override;
  void tell(const std::string& message) override { next_.tell(message); }
  bool wants_stop() override { return next_.wants_stop(); }

  /// What was noted in a search's folder, over all starts.
  static std::vector<Sample> read(const std::string& folder);

 private:
  const Start& start_;
  Watcher& next_;
  double due_ = 0;
};

}  // namespace trawl
