#include "worker/trace/paths.hpp"

#include <algorithm>
#include <unordered_map>

#include "partition/ownership.hpp"

namespace trawl {
namespace {

using Ending = Path::Ending;

void add(Paths::Counts& sum, const Paths::Counts& more) {
  for (std::size_t i = 0; i < sum.size(); ++i) {
    if (__builtin_add_overflow(sum[i], more[i], &sum[i])) sum[i] = UINT64_MAX;
  }
}

/// What tells an outcome from the others of its step.
std::vector<Word> outward_form(const Outcome& outcome) {
  std::vector<Word> form;
  for (const LogEntry& entry : outcome.log) {
    if (entry.kind != LogEntry::Kind::event && entry.kind != LogEntry::Kind::finding) continue;
    form.insert(form.end(), {static_cast<Word>(entry.kind), entry.id});
    for (const Value value : entry.values) form.push_back(value.hash());
  }
  return form;
}

bool same(const Outcome& first, const Outcome& second) {
  return first.faulted == second.faulted && first.context.path == second.context.path &&
         (first.faulted || first.context.cells == second.context.cells) &&
         outward_form(first) == outward_form(second);
}

class Walk {
 public:
  Walk(const Model& model, ExprId busy, const PathLimits& limits)
      : executor_(model, Merge::equal), busy_(busy), limits_(limits) {}

  Paths run() {
    expand(executor_.evaluator().zero(), nullptr, 0);
    while (!stack_.empty() && !paths_.outgrown && !paths_.cut &&
           paths_.count(Ending::clean) < limits_.wanted) {
      Frame& frame = stack_.back();
      if (frame.open.empty()) {
        leave();
        continue;
      }
      auto [choice, outcome] = std::move(frame.open.back());
      frame.open.pop_back();
      frame.choice = choice;
      visit(outcome);
    }
    Counters counters;
    executor_.evaluator().count(counters);
    paths_.cut |= counters["solver.unknown"] > 0;
    return std::move(paths_);
  }

 private:
  struct State {
    bool on_stack = false;
    std::optional<Paths::Counts> counts;
  };
  struct Frame {
    /// The outcomes that are left, last first.
    std::vector<std::pair<std::uint32_t, Outcome>> open;
    State* state = nullptr;
    std::uint64_t busy_steps = 0;
    std::uint32_t choice = 0;
    Paths::Counts counts{};
  };
  struct NodeHash {
    std::size_t operator()(const std::vector<Word>& node) const { return hash_words(node); }
  };

  void visit(const Outcome& outcome) {
    if (outcome.faulted) {
      const SiteId site = fault_of(outcome);
      const Site& found = executor_.model().sites[site];
      if (found.kind == SiteKind::outgrown) paths_.outgrown = found.key;
      return end(Ending::fault, stack_.size(), site);
    }
    auto& [node, state] = *states_.try_emplace(executor_.evaluator().pack(outcome.context)).first;
    if (state.on_stack) return end(Ending::cycle, stack_.size());
    if (state.counts && !wants_more(*state.counts)) return count(*state.counts);
    const bool busy = executor_.evaluator().holds(busy_, outcome.context).is_true();
    const std::uint64_t busy_steps = busy ? stack_.back().busy_steps + 1 : 0;
    if (busy_steps > limits_.busy_steps) return end(Ending::too_long, stack_.size());
    // The node has forgotten the unknowns that no longer matter, so a long path does not slow its steps.
    expand(executor_.evaluator().unpack(node.data()), &state, busy_steps);
  }

  void expand(const Context& context, State* state, std::uint64_t busy_steps) {
    const std::size_t depth = stack_.size();
    Outcomes outcomes = executor_.run(depth, context);
    work_ += std::max<std::size_t>(outcomes.list.size(), 1);
    paths_.cut = work_ > limits_.work;
    Frame& frame = stack_.emplace_back(Frame{.state = state, .busy_steps = busy_steps});
    if (state != nullptr) state->on_stack = true;
    for (std::uint32_t choice = 0; choice < outcomes.list.size(); ++choice) {
      Outcome& outcome = outcomes.list[choice];
      std::erase_if(outcome.log, [](const LogEntry& entry) { return entry.kind == LogEntry::Kind::write; });
      outcome.log.shrink_to_fit();
      if (std::ranges::none_of(frame.open,
                               [&](const auto& earlier) { return same(earlier.second, outcome); }))
        frame.open.emplace_back(choice, std::move(outcome));
    }
    std::ranges::reverse(frame.open);
    if (outcomes.endless != none<RoutineId>) {
      end(Ending::cycle, depth);
    } else if (outcomes.cut) {
      end(Ending::too_long, depth);
    } else if (frame.open.empty()) {
      end(Ending::clean, depth);
    }
  }

  void leave() {
    const Frame frame = std::move(stack_.back());
    stack_.pop_back();
    if (frame.state == nullptr) return;
    frame.state->on_stack = false;
    // How many paths close a cycle, or run too long, depends on the way here.
    if (frame.counts[index_of(Ending::cycle)] + frame.counts[index_of(Ending::too_long)] == 0)
      frame.state->counts = frame.counts;
    add(stack_.back().counts, frame.counts);
  }

  [[nodiscard]] bool wants_more(const Paths::Counts& counts) const {
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] > 0 && paths_.counts[i] < limits_.kept) return true;
    }
    return false;
  }

  void count(const Paths::Counts& counts) {
    add(paths_.counts, counts);
    add(stack_.back().counts, counts);
  }

  /// The path has the choices of the first `length` frames.
  void end(Ending ending, std::size_t length, SiteId site = none<SiteId>) {
    if (paths_.count(ending) < limits_.kept) {
      Path& path = paths_.kept.emplace_back(Path{ending, site});
      for (std::size_t i = 0; i < length; ++i) path.choices.push_back(stack_[i].choice);
    }
    Paths::Counts one{};
    one[index_of(ending)] = 1;
    count(one);
  }

  Executor executor_;
  ExprId busy_;
  const PathLimits& limits_;
  std::vector<Frame> stack_;
  std::unordered_map<std::vector<Word>, State, NodeHash> states_;
  std::uint64_t work_ = 0;
  Paths paths_;
};

}  // namespace

SiteId fault_of(const Outcome& outcome) {
  return SiteId{std::find_if(outcome.log.rbegin(), outcome.log.rend(), [](const LogEntry& entry) {
                  return entry.kind == LogEntry::Kind::finding;
                })->id};
}

Paths walk_paths(const Model& model, ExprId busy, const PathLimits& limits) {
  return Walk(model, busy, limits).run();
}

void retrace(Executor& executor, const Path& path, const Executor::Visitor& visit) {
  Context context = executor.evaluator().zero();
  for (std::size_t number = 0; number < path.choices.size(); ++number) {
    Outcome outcome = std::move(executor.run(number, context).list.at(path.choices[number]));
    visit(number, context, outcome);
    context = std::move(outcome.context);
    constexpr std::size_t long_condition = 100;
    if (context.path.size() > long_condition)
      context = executor.evaluator().unpack(executor.evaluator().pack(context).data());
  }
}

}  // namespace trawl
