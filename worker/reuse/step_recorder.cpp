#include "worker/reuse/step_recorder.hpp"

#include <ctime>
#include <utility>

#include "common/node/records.hpp"

namespace trawl {
namespace {

constexpr std::size_t chunk_words = 1 << 14;
/// So much is written however cheap it was, and no more than the second.
constexpr std::uint64_t least_words = 1 << 17;
constexpr std::uint64_t most_words = 1 << 29;
/// Recording costs a tenth of this. After a chunk that came faster, it pauses for many times as long.
constexpr double seconds_worth_a_word = 64e-9;
constexpr int pause_factor = 100;
/// Far below the number of outcomes from which the evaluator merges paths, and no longer logs them all.
constexpr std::uint64_t most_outcomes = 10'000;

}  // namespace

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

StepRecorder::~StepRecorder() { flush(); }

void StepRecorder::begin_steps() {
  if (pause_ends_ == Clock::time_point::max()) return;
  steps_began_ = Clock::now();
  if (open_ || steps_began_ < pause_ends_) return;
  open_ = true;
  chunk_began_ = thread_seconds();
}

void StepRecorder::end_steps() {
  if (open_) in_steps_ += Clock::now() - steps_began_;
}

void StepRecorder::close() {
  open_ = false;
  pause_ends_ = Clock::time_point::max();
}

void StepRecorder::add_step(const Word* node, const Expansion& step, const StepTrace& trace) {
  if (!trace.sure || step.child_count + step.findings.size() > most_outcomes) return;
  fired_ = trace.fired;
  std::ranges::sort(fired_);
  fired_.erase(std::unique(fired_.begin(), fired_.end()), fired_.end());

  const std::size_t start = begin_entry(format_.words(node));
  chunk_.append(trace.regions);
  chunk_.push(StepEntry::counts(fired_.size(), step.findings.size()));
  for (const std::uint32_t transition : fired_) chunk_.push(transition);
  for (const Finding& finding : step.findings) chunk_.push(index_of(finding.site));
  for (const Word* child : Records(RecordFormat{format_}, step.children.words()))
    chunk_.append(format_.words(child + 1));
  end_entry(start, StepEntry::Kind::step);
}

void StepRecorder::add_covers(std::span<const Word> node, std::span<const Word> others,
                              std::span<const Word> covers) {
  const std::size_t start = begin_entry(node);
  has_covers_ = true;
  chunk_.push(others.size());
  chunk_.append(others);
  chunk_.append(covers);
  end_entry(start, StepEntry::Kind::covers);
}

std::size_t StepRecorder::begin_entry(std::span<const Word> node) {
  if (chunk_.empty()) chunk_.push(0);
  ++*chunk_.begin();
  const std::size_t start = chunk_.size();
  chunk_.push(0);
  chunk_.append(node);
  return start;
}

void StepRecorder::end_entry(std::size_t start, StepEntry::Kind kind) {
  chunk_.begin()[start] = StepEntry::header(kind, chunk_.size() - start);
  if (chunk_.size() < chunk_words) return;
  weigh_chunk();
  flush();
}

// Both measures err upwards. The thread's CPU time counts its other work and its waiting for nodes, and the
// time within steps counts what other processes took.
void StepRecorder::weigh_chunk() {
  using Seconds = std::chrono::duration<double>;
  const Clock::time_point now = Clock::now();
  const double cpu_now = thread_seconds();
  const Seconds on_cpu(cpu_now - std::exchange(chunk_began_, cpu_now));
  const Seconds in_steps = std::exchange(in_steps_, {}) + (now - std::exchange(steps_began_, now));
  const Seconds cost = std::exchange(has_covers_, false) ? on_cpu : std::min(on_cpu, in_steps);
  const Seconds worth(seconds_worth_a_word * static_cast<double>(chunk_.size()));
  if (!open_ || written_ < least_words || cost >= worth) return;
  open_ = false;
  pause_ends_ = now + std::chrono::duration_cast<Clock::duration>(pause_factor * cost);
}

void StepRecorder::flush() {
  written_ += chunk_.size();
  if (!chunk_.empty() && (!file_.append(chunk_.words()) || written_ > most_words)) close();
  chunk_.clear();
}

}  // namespace trawl
