#include "common/node/layout.hpp"
#include "worker/reuse/cover_memo.hpp"
#include "worker/reuse/forwarding_stepper.hpp"
#include "worker/reuse/step_finder.hpp"
#include "worker/reuse/steppers.hpp"
#include "worker/search/swarm.hpp"

namespace trawl {
namespace {

/// Native code tells nothing of what it ran, and makes a step faster than it could be looked up. So a
/// compiled model is traced only for this many seconds of CPU time, which is all of a small one.
constexpr double traced_seconds = 0.002;
constexpr std::size_t traced_at_once = 16;

class MemoisingStepper final : public ForwardingStepper {
 public:
  MemoisingStepper(const Start& start, std::unique_ptr<Stepper> fastest, TracingStepper& evaluator,
                   const OldSteps* old, std::uint32_t segment, std::function<bool()> searching)
      : ForwardingStepper(std::move(fastest)),
        evaluator_(evaluator),
        format_(node_format(start.job.model)),
        old_(old != nullptr && old->size() > 0 ? old : nullptr),
        finder_(start.job, old_),
        searching_(std::move(searching)),
        recorder_(std::filesystem::path(start.folder) / steps_folder / std::to_string(segment), format_),
        cover_memo_(*inner_, old_, recorder_) {}

  void expand(std::span<const Parent> parents, Expansion& out) override {
    counting_ = searching_();
    if (!counting_) recorder_.close();
    recorder_.begin_steps();
    if (inner_.get() != &evaluator_) {
      parents = expand_while_small(parents, out);
    } else if (old_ != nullptr || recorder_.open()) {
      expand_memoising(parents, out);
      return recorder_.end_steps();
    }
    inner_->expand(parents, out);
  }

  bool covers(const Word* cover, const Word* node) override {
    return format_.symbolic() ? cover_memo_.covers(cover, node) : inner_->covers(cover, node);
  }

  void count(Counters& counters) const override {
    inner_->count(counters);
    if (kept_ == 0) return;
    counters[kept_counter] += kept_;
    counters[retried_counter] += retried_;
    counters[kept_edges_counter] += kept_edges_;
  }

 private:
  /// Returns the parents that it leaves to native code.
  std::span<const Parent> expand_while_small(std::span<const Parent> parents, Expansion& out) {
    while (!parents.empty() && (recorder_.open() || (old_ != nullptr && sought_ < 2 * old_->size()))) {
      const std::size_t count = std::min(parents.size(), traced_at_once);
      const double began = recorder_.open() ? thread_seconds() : 0;
      expand_memoising(parents.first(count), out);
      if (recorder_.open()) spent_ += thread_seconds() - began;
      if (spent_ > traced_seconds) recorder_.close();
      sought_ += count;
      parents = parents.subspan(count);
    }
    return parents;
  }

  void expand_memoising(std::span<const Parent> parents, Expansion& out) {
    hashes_.resize(parents.size());
    for (std::size_t i = 0; old_ != nullptr && i < parents.size(); ++i) {
      hashes_[i] = hash_words(format_.words(parents[i].node));
      old_->prefetch(hashes_[i]);
    }
    for (std::size_t i = 0; i < parents.size(); ++i) expand_one(parents[i], hashes_[i], out);
  }

  void expand_one(const Parent& parent, Word hash, Expansion& out) {
    const StepFinder::Found* found = old_ != nullptr ? finder_.find(parent.node, hash) : nullptr;
    if (found != nullptr && found->carries_over) return serve(*found, parent.label, out);
    compute(parent, out);
    if (found != nullptr && counting_) count_retry(*found);
  }

  void serve(const StepFinder::Found& found, Word label, Expansion& out) {
    const CarryOver& carry_over = old_->versions()[found.version].carry_over;
    for (const Word transition : found.step.transitions) fired_[carry_over.transitions[transition]] = 1;
    for (const Word site : found.step.sites) out.findings.push_back({SiteId{carry_over.sites[site]}, label});
    const std::uint64_t children = finder_.append_children(found, label, out.children);
    out.child_count += children;
    if (!counting_) return;
    ++kept_;
    kept_edges_ += children;
  }

  void compute(const Parent& parent, Expansion& out) {
    step_.clear();
    if (recorder_.open()) {
      evaluator_.expand_tracing(parent, step_, trace_);
      recorder_.add_step(parent.node, step_, trace_);
    } else {
      inner_->expand({&parent, 1}, step_);
    }
    out.children.append(step_.children.words());
    out.child_count += step_.child_count;
    out.findings.insert(out.findings.end(), step_.findings.begin(), step_.findings.end());
  }

  void count_retry(const StepFinder::Found& before) {
    ++kept_;
    ++retried_;
    kept_edges_ += finder_.count_former_children(before, step_.children.words());
  }

  TracingStepper& evaluator_;
  NodeFormat format_;
  const OldSteps* old_;
  StepFinder finder_;
  std::function<bool()> searching_;
  StepRecorder recorder_;
  CoverMemo cover_memo_;
  std::span<std::uint8_t> fired_ = inner_->fired();

  bool counting_ = true;
  std::uint64_t kept_ = 0;
  std::uint64_t retried_ = 0;
  std::uint64_t kept_edges_ = 0;
  double spent_ = 0;
  std::size_t sought_ = 0;

  std::vector<Word> hashes_;
  Expansion step_;
  StepTrace trace_;
};

}  // namespace

std::unique_ptr<Stepper> make_search_stepper(const Start& start, const StepperFactory& factory,
                                             const OldSteps* old, std::uint32_t lane,
                                             std::function<bool()> searching) {
  const SearchOptions& options = start.job.options;
  if (scouts_only(options)) return factory.make();
  const auto groups = std::ranges::find(options.filters, one_path_name, &FilterSpec::name);
  if (groups != options.filters.end()) return make_one_path_stepper(start.job, *groups);
  const std::uint32_t segment = (start.from ? start.from->segments.size() : 0) + lane;
  auto evaluator = make_evaluating_stepper(start.job.model, start.job.options.merge);
  TracingStepper& tracer = *evaluator;
  return std::make_unique<MemoisingStepper>(start, factory.over(std::move(evaluator)), tracer, old, segment,
                                            std::move(searching));
}

}  // namespace trawl
