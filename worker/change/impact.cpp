#include "worker/change/impact.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "common/node/layout.hpp"
#include "common/node/records.hpp"
#include "worker/eval/evaluating_stepper.hpp"

namespace trawl {
namespace {

constexpr std::size_t most_words = 1 << 25;

class PathCounter {
 public:
  PathCounter(const Model& model, const std::vector<TransitionId>& changed, bool tree)
      : tree_(tree),
        stepper_(make_evaluating_stepper(model, tree ? Merge::none : Merge::equal)),
        format_{node_format(model)},
        changed_(model.transitions.size()) {
    for (const TransitionId id : changed) changed_[index_of(id)] = true;
  }

  Impact count(const DiffLimits& limits) {
    stepper_->initial(0, step_);
    bool at_start = false;
    for (std::size_t i = 0; i < changed_.size(); ++i) at_start |= changed_[i] && stepper_->fired()[i] != 0;
    for (const Word* root : Records(format_, step_.children.words())) meet(root, 0, at_start);
    for (; !open_.empty(); open_.pop_front()) {
      const Node node = open_.front();
      if (nodes_ < limits.nodes && words_ < most_words && node.depth < limits.depth && !limits.must_stop()) {
        expand(node);
      } else {
        impact_.complete = false;
        end_path(node.changed);
      }
    }
    return impact_;
  }

 private:
  struct Node {
    const Word* words;
    std::uint64_t depth;
    /// The path to it holds a changed transition.
    bool changed;
  };

  void expand(const Node& node) {
    step_.clear();
    stepper_->expand_tracing({node.words, 0}, step_, trace_);
    if (step_.child_count == 0) end_path(node.changed);
    auto fired = trace_.children.begin();
    for (const Word* child : Records(format_, step_.children.words())) {
      const auto [first, last] = *fired++;
      const bool changed = std::ranges::any_of(std::span(trace_.fired).subspan(first, last - first),
                                               [&](std::uint32_t id) { return changed_[id]; });
      meet(child, node.depth + 1, node.changed || changed);
    }
  }

  void meet(const Word* record, std::uint64_t depth, bool changed) {
    const std::span words = format_.node.words(record + 1);
    const auto [entry, added] = seen_.emplace(words.begin(), words.end());
    if (!added && !tree_) return end_path(changed);
    ++nodes_;
    words_ += words.size();
    open_.push_back({entry->data(), depth, changed});
  }

  void end_path(bool changed) {
    ++impact_.paths;
    impact_.changed_paths += changed ? 1 : 0;
  }

  bool tree_;
  std::unique_ptr<TracingStepper> stepper_;
  RecordFormat format_;
  std::vector<bool> changed_;
  std::set<std::vector<Word>> seen_;
  std::uint64_t nodes_ = 0;
  std::size_t words_ = 0;
  std::deque<Node> open_;
  Expansion step_;
  StepTrace trace_;
  Impact impact_;
};

}  // namespace

Impact impact_of(const Model& model, const std::vector<TransitionId>& changed, const DiffLimits& limits) {
  return PathCounter(model, changed, limits.tree).count(limits);
}

}  // namespace trawl
