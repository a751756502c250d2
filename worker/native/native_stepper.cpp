#include "worker/native/native_stepper.hpp"

#include <algorithm>

#include "worker/reuse/step_recorder.hpp"

namespace trawl {
namespace {

class NativeStepper final : public Stepper {
 public:
  NativeStepper(const Model& model, std::shared_ptr<const NativeProgram> program,
                std::unique_ptr<Stepper> evaluator)
      : program_(std::move(program)),
        evaluator_(std::move(evaluator)),
        deadlock_(model.deadlock),
        record_words_(1 + program_->layout.node_words),
        working_words_(record_words_ + program_->layout.scratch_words),
        room_(64 * working_words_) {
    // Below the limit there is slack for the pushes between two checks, and for a signal handler.
    const std::size_t slack = model.stmts.size() * 4 + 2 * working_words_ + (1 << 14);
    const std::size_t words = slack + 64 * working_words_ + (1 << 18);
    stack_ = std::make_unique_for_overwrite<Word[]>(words);
    frame_.stack_limit = stack_.get() + slack;
    frame_.stack_top = stack_.get() + words;
    frame_.fired = evaluator_->fired().data();
  }

  void initial(Word label, Expansion& out) override { evaluator_->initial(label, out); }

  void expand(std::span<const Parent> parents, Expansion& out) override {
    if (code_ == nullptr) code_ = program_->code(interpreted_seconds_);
    if (code_ == nullptr) {
      const double began = thread_seconds();
      evaluator_->expand(parents, out);
      interpreted_seconds_ += thread_seconds() - began;
      return;
    }
    for (const Parent& parent : parents) {
      if (!expand_natively(parent, out)) evaluator_->expand({&parent, 1}, out);
    }
  }

  bool satisfies(PredicateId predicate, const Word* node) override {
    if (code_ == nullptr) return evaluator_->satisfies(predicate, node);
    frame_.parent = node;
    const NativeStatus status = code_->predicates[predicate](&frame_);
    return status == NativeStatus::unusual ? evaluator_->satisfies(predicate, node)
                                           : status == NativeStatus::yes;
  }

  bool covers(const Word* cover, const Word* node) override { return evaluator_->covers(cover, node); }
  std::span<std::uint8_t> fired() override { return evaluator_->fired(); }
  void count(Counters& counters) const override { evaluator_->count(counters); }

 private:
  bool expand_natively(const Parent& parent, Expansion& out) {
    constexpr std::size_t max_room = std::size_t{1} << 22;
    frame_.parent = parent.node;
    frame_.label = parent.label;
    for (;; room_ *= 4) {
      Word* const first = frame_.out = out.children.room(room_);
      frame_.out_limit = first + room_ - working_words_;
      const NativeStatus status = code_->step(&frame_);
      if (status == NativeStatus::need_room && room_ < max_room) continue;
      if (status != NativeStatus::no) return false;
      if (frame_.out == first) return judge_end(parent, out);
      out.children.end_at(frame_.out);
      out.child_count += static_cast<std::uint32_t>(frame_.out - first) / record_words_;
      return true;
    }
  }

  bool judge_end(const Parent& parent, Expansion& out) {
    if (deadlock_ == none<SiteId>) return true;
    const NativeStatus valid = code_->valid_end != nullptr ? code_->valid_end(&frame_) : NativeStatus::no;
    if (valid == NativeStatus::no) out.findings.push_back({deadlock_, parent.label});
    return valid != NativeStatus::unusual;
  }

  std::shared_ptr<const NativeProgram> program_;
  const NativeCode* code_ = program_->code(0);
  double interpreted_seconds_ = 0;
  std::unique_ptr<Stepper> evaluator_;
  SiteId deadlock_;
  std::uint32_t record_words_;
  std::uint32_t working_words_;
  std::size_t room_;
  std::unique_ptr<Word[]> stack_;
  NativeFrame frame_{};
};

}  // namespace

std::unique_ptr<Stepper> make_native_stepper(const Model& model, std::shared_ptr<const NativeProgram> program,
                                             std::unique_ptr<Stepper> evaluator) {
  return std::make_unique<NativeStepper>(model, std::move(program), std::move(evaluator));
}

}  // namespace trawl
