#pragma once

#include <algorithm>
#include <random>

#include "common/node/layout.hpp"
#include "common/node/records.hpp"
#include "partition/ownership.hpp"
#include "worker/search/plan.hpp"
#include "worker/search/scout.hpp"

namespace trawl {

enum class Colour : std::uint8_t { white, on_stack, done, red };

/// How a depth-first search goes.
struct Descent {
  enum Order : std::uint8_t { forwards, backwards, shuffled };
  Order order = forwards;
  std::uint64_t seed = 0;
  std::size_t max_bytes = 0;
  std::size_t max_depth = SIZE_MAX;
  /// No exhaustive search runs beside it, so it counts its states and reports every finding.
  bool alone = false;
};

/// Nested depth-first search, as Schwoon and Esparza (2005) give it. Breadth-first search is slow to reach a
/// deep bug, and finds a cycle only once the graph is whole.
template <class Colours>
class NestedSearch final : public Scout {
 public:
  NestedSearch(const Job& job, Stepper& stepper, const Descent& descent, auto&&... colour_arguments)
      : model_(job.model),
        stepper_(stepper),
        format_(node_format(job.model)),
        // Path conditions can grow with every step, and the solver's time with them.
        max_depth_(std::min(format_.symbolic() ? 2000 : SIZE_MAX, descent.max_depth)),
        descent_(descent),
        random_(descent.seed),
        colours_(colour_arguments...) {
    stepper_.initial(0, step_);
    push({});
  }

  Outcome advance(Results& results) override {
    if (std::exchange(fresh_, false) && descent_.alone && report_finding(results)) return Outcome::found;
    for (int steps = format_.symbolic() ? 4 : 1024; steps > 0; --steps) {
      if (frames_.empty() || memory_bytes() > descent_.max_bytes) return Outcome::given_up;
      const bool found = children_.size() > frames_.back().first_child ? descend(results) : ascend(results);
      if (found) return Outcome::found;
    }
    return Outcome::going;
  }

  [[nodiscard]] std::size_t memory_bytes() const override {
    return colours_.memory_bytes() + 2 * (nodes_.size() * sizeof(Word) + children_.size() * sizeof(Child) +
                                          frames_.size() * sizeof(Frame));
  }

  [[nodiscard]] const Colours& colours() const { return colours_; }
  /// It came to its end, and met neither the limit on depth nor that on memory.
  [[nodiscard]] bool uncut() const { return frames_.empty() && !too_deep_; }

 private:
  struct Child {
    std::size_t offset = 0;
    Word hash = 0;
  };
  struct Frame {
    Child node;
    bool accepting = false;
    /// Part of the second search, from an accepting node back to the stack.
    bool red = false;
    std::size_t first_child = 0;
    std::size_t first_word = 0;
  };

  [[nodiscard]] const Word* node(const Child& child) const { return nodes_.begin() + child.offset; }

  /// Takes the frame's children from `step_`, and stacks them with the first on top.
  void push(Frame frame) {
    frame.first_child = children_.size();
    frame.first_word = nodes_.size();
    frames_.push_back(frame);
    for (const Word* record : Records(RecordFormat{format_}, step_.children.words())) {
      const auto words = format_.words(record + 1);
      children_.push_back({nodes_.size(), hash_words(words)});
      colours_.prefetch(children_.back().hash);
      nodes_.append(words);
    }
    const auto first = children_.begin() + static_cast<std::ptrdiff_t>(frame.first_child);
    if (descent_.order != Descent::backwards) std::reverse(first, children_.end());
    if (descent_.order == Descent::shuffled) std::shuffle(first, children_.end(), random_);
  }

  bool enter(const Frame& frame, Results& results) {
    const Parent parent{node(frame.node), 0};
    step_.clear();
    if (frames_.size() < max_depth_) stepper_.expand({&parent, 1}, step_);
    too_deep_ |= frames_.size() >= max_depth_;
    if (descent_.alone) {
      results.states += !frame.red;
      results.edges += step_.child_count;
      ++results.expanded;
    }
    push(frame);
    return report_finding(results);
  }

  bool report_finding(Results& results) const {
    for (const Finding& finding : step_.findings) {
      // Running out of room is left to the exhaustive search, which restarts for it.
      if (!descent_.alone && outgrows(model_, finding.site)) continue;
      results.offer({Subject::Kind::site, index_of(finding.site)}, witness());
      return true;
    }
    return false;
  }

  [[nodiscard]] Witness witness() const {
    // Ranked behind any witness of the exhaustive search, which will be shorter.
    Witness path{.rank = unlimited - 1};
    for (const Frame& frame : std::span(frames_).subspan(1)) {
      const auto words = format_.words(node(frame.node));
      path.tail.insert(path.tail.end(), words.begin(), words.end());
    }
    return path;
  }

  bool close_cycle(const Child& child, Results& results) const {
    for (std::size_t i = frames_.size() - 1; i > 0; --i) {
      if (frames_[i].node.hash != child.hash) continue;
      if (!std::ranges::equal(format_.words(node(frames_[i].node)), format_.words(node(child)))) continue;
      Witness lasso = witness();
      lasso.cycle_start = i - 1;
      results.offer({Subject::Kind::cycle}, std::move(lasso));
      return true;
    }
    return false;
  }

  bool accepting(const Child& child) {
    return model_.recurrence != none<PredicateId> && stepper_.satisfies(model_.recurrence, node(child));
  }

  bool descend(Results& results) {
    const Child child = children_.back();
    children_.pop_back();
    const Frame& from = frames_.back();
    const Colour colour = colours_.of(child.hash);
    if (colour == Colour::on_stack) {
      return (from.red || from.accepting || accepting(child)) && close_cycle(child, results);
    }
    if (colour != (from.red ? Colour::done : Colour::white)) return false;
    colours_.paint(child.hash, from.red ? Colour::red : Colour::on_stack);
    return enter({child, !from.red && accepting(child), from.red}, results);
  }

  bool ascend(Results& results) {
    const Frame frame = frames_.back();
    frames_.pop_back();
    nodes_.end_at(nodes_.begin() + frame.first_word);
    if (frames_.empty()) return false;
    if (frame.accepting && !frame.red) return enter({frame.node, true, true}, results);
    colours_.paint(frame.node.hash, frame.red ? Colour::red : Colour::done);
    return false;
  }

  const Model& model_;
  Stepper& stepper_;
  NodeFormat format_;
  std::size_t max_depth_;
  Descent descent_;
  bool fresh_ = true;
  bool too_deep_ = false;
  std::minstd_rand random_;
  Colours colours_;
  Expansion step_;
  WordBuffer nodes_;
  std::vector<Child> children_;
  std::vector<Frame> frames_;
};

}  // namespace trawl
