#include "worker/reuse/step_recorder.hpp"

#include "common/node/records.hpp"

namespace trawl {
namespace {

constexpr std::size_t chunk_words = 1 << 14;
/// So much is written however cheap it was, and no more than the second.
constexpr std::uint64_t least_words = 1 << 17;
constexpr std::uint64_t most_words = 1 << 29;
/// Recording costs a tenth of this. After a chunk that came faster, it pauses for many times as long.
constexpr std::chrono::nanoseconds time_worth_a_word{64};
constexpr int pause_factor = 100;
/// Far below the number of outcomes from which the evaluator merges paths, and no longer logs them all.
constexpr std::uint64_t most_outcomes = 10'000;

}  // namespace

StepRecorder::~StepRecorder() { flush(); }

void StepRecorder::look_at_clock() {
  if (open_ || begins_ == Clock::time_point::max() || Clock::now() < begins_) return;
  open_ = true;
  begins_ = Clock::now();
}

void StepRecorder::close() {
  open_ = false;
  begins_ = Clock::time_point::max();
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
  const auto now = Clock::now();
  const bool worth_it = written_ < least_words || now - begins_ >= time_worth_a_word * chunk_.size();
  if (open_) begins_ = worth_it ? now : now + pause_factor * (now - begins_);
  open_ &= worth_it;
  flush();
}

void StepRecorder::flush() {
  written_ += chunk_.size();
  if (!chunk_.empty() && (!file_.append(chunk_.words()) || written_ > most_words)) close();
  chunk_.clear();
}

}  // namespace trawl
