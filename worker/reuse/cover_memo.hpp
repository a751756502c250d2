#pragma once

#include "worker/reuse/old_steps.hpp"
#include "worker/reuse/step_recorder.hpp"

namespace trawl {

/// Answers `Stepper::covers` from earlier runs where they asked the same, and records the other answers.
/// A node that covers is kept whole. One that does not is kept as a hash, since a clash only keeps a node.
class CoverMemo {
 public:
  CoverMemo(Stepper& stepper, const OldSteps* old, StepRecorder& recorder)
      : stepper_(stepper), old_(old), recorder_(recorder) {}
  ~CoverMemo() { flush(); }

  bool covers(const Word* cover, const Word* node);

 private:
  void turn_to(std::span<const Word> node);
  bool is_known_other(Word hash);
  void flush();

  Stepper& stepper_;
  const OldSteps* old_;
  StepRecorder& recorder_;

  /// One node is tried against many covers in a row. The rest is about this one.
  std::vector<Word> node_;
  std::vector<Word> old_others_;
  std::vector<const Word*> old_covers_;
  /// How many of `old_others_` came in their old order; past the end once they are sorted.
  std::size_t in_order_ = 0;
  WordBuffer others_;
  WordBuffer covers_;
};

}  // namespace trawl
