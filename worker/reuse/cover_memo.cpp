#include "worker/reuse/cover_memo.hpp"

#include "common/node/records.hpp"

namespace trawl {

bool CoverMemo::covers(const Word* cover, const Word* node) {
  if (old_ == nullptr && !recorder_.open()) return stepper_.covers(cover, node);
  if (!std::ranges::equal(NodeFormat{}.words(node), node_)) turn_to(NodeFormat{}.words(node));
  const std::span words = NodeFormat{}.words(cover);
  for (const Word* known : old_covers_) {
    if (std::ranges::equal(words, NodeFormat{}.words(known))) return true;
  }
  const Word hash = hash_words(words);
  if (is_known_other(hash)) return false;
  const bool answer = stepper_.covers(cover, node);
  if (answer) covers_.append(words);
  if (!answer) others_.push(hash);
  return answer;
}

bool CoverMemo::is_known_other(Word hash) {
  if (in_order_ < old_others_.size() && old_others_[in_order_] == hash) {
    ++in_order_;
    return true;
  }
  if (std::exchange(in_order_, SIZE_MAX) != SIZE_MAX) std::ranges::sort(old_others_);
  return std::ranges::binary_search(old_others_, hash);
}

void CoverMemo::turn_to(std::span<const Word> node) {
  flush();
  node_.assign(node.begin(), node.end());
  old_others_.clear();
  old_covers_.clear();
  in_order_ = 0;
  if (old_ == nullptr) return;
  old_->find(OldSteps::alike, node, hash_words(node), StepEntry::Kind::covers,
             [&](StepEntry entry, std::uint32_t) {
               const Word* count = entry.node() + node.size();
               const Word* covers = count + 1 + *count;
               old_others_.insert(old_others_.end(), count + 1, covers);
               for (const Word* cover : Records(RecordFormat{{}, 0}, std::span(covers, entry.end())))
                 old_covers_.push_back(cover);
               return false;
             });
}

void CoverMemo::flush() {
  if (recorder_.open() && others_.size() + covers_.size() > 0)
    recorder_.add_covers(node_, others_.words(), covers_.words());
  others_.clear();
  covers_.clear();
}

}  // namespace trawl
