#pragma once

#include <chrono>

#include "storage/step_files.hpp"
#include "worker/eval/evaluating_stepper.hpp"
#include "worker/reuse/step_entries.hpp"

namespace trawl {

/// The CPU time that this thread has used.
double thread_seconds();

/// Writes one lane's step file, for as long as its entries take longer to compute than to store.
class StepRecorder {
 public:
  StepRecorder(std::filesystem::path path, NodeFormat format) : file_(std::move(path)), format_(format) {}
  ~StepRecorder();

  /// Whether it takes entries now.
  [[nodiscard]] bool open() const { return open_; }
  /// These two enclose the expansion of some nodes. The first opens it again if a pause is over.
  void begin_steps();
  void end_steps();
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
  void weigh_chunk();
  void flush();

  StepFileWriter file_;
  NodeFormat format_;
  WordBuffer chunk_;
  std::vector<std::uint32_t> fired_;
  std::uint64_t written_ = 0;
  bool open_ = true;
  /// In CPU time.
  double chunk_began_ = 0;
  /// The time that the chunk's steps took, up to `steps_began_`.
  Clock::duration in_steps_{};
  Clock::time_point steps_began_;
  bool has_covers_ = false;
  Clock::time_point pause_ends_;
};

}  // namespace trawl
