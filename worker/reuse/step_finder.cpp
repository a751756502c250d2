#include "worker/reuse/step_finder.hpp"

#include "common/node/layout.hpp"
#include "common/node/records.hpp"
#include "worker/reuse/node_translator.hpp"

namespace trawl {

StepFinder::StepFinder(const Job& job, const OldSteps* old) : old_(old) {
  if (old == nullptr) return;
  format_ = node_format(job.model);
  for (const OldSteps::Version& version : old->versions())
    translators_.push_back(version.model ? std::make_unique<NodeTranslator>(*version.model, job) : nullptr);
}

StepFinder::~StepFinder() = default;

const StepFinder::Found* StepFinder::find(const Word* node, Word hash) {
  found_.reset();
  bool done = false;
  const auto visit = [&](StepEntry entry, std::uint32_t version) {
    done = try_entry(entry, version, node);
    return done;
  };
  old_->find(OldSteps::alike, format_.words(node), hash, StepEntry::Kind::step, visit);
  for (std::uint32_t version = 0; version < translators_.size() && !done; ++version) {
    if (old_->versions()[version].carry_over.written_alike) continue;
    translators_[version]->turn_to(node);
    const std::span<const Word> earlier = translators_[version]->earlier_form();
    if (!earlier.empty()) old_->find(version, earlier, hash_words(earlier), StepEntry::Kind::step, visit);
  }
  return found_ ? &*found_ : nullptr;
}

bool StepFinder::try_entry(StepEntry entry, std::uint32_t version, const Word* node) {
  const CarryOver& carry_over = old_->versions()[version].carry_over;
  const StoredStep step(entry, old_->versions()[version].format, carry_over.stale.size());
  Word stale = 0;
  for (std::size_t i = 0; i < step.regions.size(); ++i) stale |= step.regions[i] & carry_over.stale[i];
  const auto applies = [&](const CarryOver::StaleSpot& spot) {
    return (step.regions[spot.region / 64] >> spot.region % 64 & 1) != 0 &&
           translators_[version]->location(spot.cell) == spot.location;
  };
  if (stale == 0 && carry_over.written_alike && !carry_over.stale_spots.empty())
    translators_[version]->turn_to(node);
  const bool carries_over = stale == 0 && std::ranges::none_of(carry_over.stale_spots, applies);
  if (carries_over || !found_) found_ = {step, version, carries_over};
  return carries_over;
}

std::uint64_t StepFinder::append_children(const Found& found, Word label, WordBuffer& out) {
  const OldSteps::Version& version = old_->versions()[found.version];
  std::uint64_t count = 0;
  for (const Word* child : Records(RecordFormat{version.format, 0}, found.step.children)) {
    out.push(label);
    if (version.carry_over.written_alike) {
      out.append(format_.words(child));
    } else if (!translators_[found.version]->append_child(child, out)) {
      out.end_at(out.end() - 1);
      continue;
    }
    ++count;
  }
  return count;
}

std::uint64_t StepFinder::count_former_children(const Found& found, std::span<const Word> children) {
  former_.clear();
  hashes_.clear();
  append_children(found, 0, former_);
  for (const Word* child : Records(RecordFormat{format_}, former_.words()))
    hashes_.push_back(hash_words(format_.words(child + 1)));
  std::ranges::sort(hashes_);
  std::uint64_t count = 0;
  for (const Word* child : Records(RecordFormat{format_}, children))
    count += std::ranges::binary_search(hashes_, hash_words(format_.words(child + 1))) ? 1 : 0;
  return count;
}

}  // namespace trawl
