#pragma once

#include <chrono>

#include "storage/step_files.hpp"
#include "worker/eval/evaluating_stepper.hpp"
#include "worker/reuse/step_entries.hpp"

namespace trawl {

/// Writes one lane's step file, for as long as its entries take longer to compute than to store.
class StepRecorder {
 public:
  StepRecorder(std::filesystem::path path, NodeFormat format) : file_(std::move(path)), format_(format) {}
  ~StepRecorder();

  /// Whether it takes entries now.
  [[nodiscard]] bool open() const { return open_; }
  /// Opens it again if a pause is over.
  void look_at_clock();
  /// For good.
  void close();

  /// `step` holds what `node` gave, and nothing else.
  void add_step(const Word* node, const Expansion& step, const StepTrace& trace);
  /// `others` are hashes, and `covers` are nodes end to end.
  void add_covers(std::span<const Word> node, std::span<const Word> others, std::span<const Word> covers);

 private:
  using Clock = std::chrono::steady_clock;

  std::size_t begin_entry(std::span<const Word> node);
  void end_entry(std::size_t start, StepEntry::Kind kind);
  void flush();

  StepFileWriter file_;
  NodeFormat format_;
  WordBuffer chunk_;
  std::vector<std::uint32_t> fired_;
  std::uint64_t written_ = 0;
  bool open_ = true;
  /// When the chunk was begun, or when a pause ends.
  Clock::time_point begins_ = Clock::now();
};

}  // namespace trawl
