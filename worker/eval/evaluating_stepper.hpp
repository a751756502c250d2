#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "common/model/model.hpp"
#include "common/node/merge.hpp"
#include "worker/search/stepper.hpp"

namespace trawl {

/// How one node was expanded.
struct StepTrace {
  /// A bit for each region of the model's Program that it ran.
  std::vector<Word> regions;
  /// The transitions of each outcome, one after the other.
  std::vector<std::uint32_t> fired;
  /// For each child, where its transitions begin and end in `fired`.
  std::vector<std::pair<std::size_t, std::size_t>> children;
  /// No limit cut the step and the solver answered every question, so it would always go the same way.
  bool sure = true;
};

class TracingStepper : public Stepper {
 public:
  /// As `expand`, and replaces `trace`.
  virtual void expand_tracing(const Parent& parent, Expansion& out, StepTrace& trace) = 0;
};

/// A stepper for any model, concrete or symbolic, that starts at once. The model must outlive it, unchanged.
/// Symbolic nodes can only be read by a stepper with the same `merge`.
std::unique_ptr<TracingStepper> make_evaluating_stepper(const Model& model, Merge merge);

}  // namespace trawl
