#pragma once

#include <memory>
#include <optional>

#include "worker/reuse/old_steps.hpp"

namespace trawl {

class NodeTranslator;

/// One lane's way to the steps of earlier versions, in the terms of this one.
class StepFinder {
 public:
  struct Found {
    StoredStep step;
    std::uint32_t version;
    bool carries_over;
  };

  /// With a null `old`, nothing may be sought.
  StepFinder(const Job& job, const OldSteps* old);
  ~StepFinder();

  /// A step of `node` that carries over, else one that does not, else null. It lasts until the next call.
  const Found* find(const Word* node, Word hash);

  /// Appends each child behind `label`, and returns their number.
  std::uint64_t append_children(const Found& found, Word label, WordBuffer& out);
  /// How many of these children, each behind a label, the step had too.
  std::uint64_t count_former_children(const Found& found, std::span<const Word> children);

 private:
  bool try_entry(StepEntry entry, std::uint32_t version, const Word* node);

  NodeFormat format_;
  const OldSteps* old_;
  /// By version; null where `Version::model` is empty.
  std::vector<std::unique_ptr<NodeTranslator>> translators_;
  std::optional<Found> found_;
  WordBuffer former_;
  std::vector<Word> hashes_;
};

}  // namespace trawl
