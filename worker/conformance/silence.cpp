#include "worker/conformance/silence.hpp"

#include <algorithm>

#include "common/term/numbers.hpp"

namespace trawl::conformance {
namespace {

class SilenceSearch {
 public:
  SilenceSearch(StepRunner& runner, const std::optional<mpq_class>& until) : runner_(runner), until_(until) {}

  Answer run(const StateSet& start, std::uint32_t limit) {
    for (std::uint32_t i = 0; i < start.size(); ++i) {
      if (!start.is_covered(i)) states_.add(start.record(i), runner_);
    }
    for (std::uint32_t i = 0; i < states_.size(); ++i) {
      if (i == limit) {
        runner_.doubts.too_many_states = true;
        return Answer::unknown;
      }
      if (is_silent(i)) return Answer::yes;
    }
    if (!spreads_to_all([](std::uint32_t, const std::vector<bool>&) { return true; })) return Answer::yes;
    const auto must = [this](std::uint32_t state, const std::vector<bool>& sure) {
      return must_speak(state, sure);
    };
    return spreads_to_all(must) ? Answer::no : Answer::unknown;
  }

  [[nodiscard]] bool met_gap() const { return met_gap_; }

 private:
  /// Where a step that needs no input leads, if not to a state.
  static constexpr std::uint32_t to_output = UINT32_MAX;
  static constexpr std::uint32_t to_doubt = UINT32_MAX - 1;

  /// Waiting for ever is no way out of an output that is owed.
  bool is_ignored() { return !until_ && runner_.only_waits(); }

  bool is_late_enough() {
    const StepEvents& events = runner_.events();
    const Value until = from_mpq(runner_.terms(), *until_);
    const auto late = [&](Value time) {
      return runner_.allows(runner_.terms().compare(TermKind::greater_equal, time, until));
    };
    if (runner_.faulted()) return false;
    if (events.seen().empty()) return late(runner_.stopwatch());
    for (std::size_t i = 0; i < events.seen().size(); ++i) {
      if (events.can_follow(i, 0, 0) && late(events.seen()[i].time)) return true;
    }
    return false;
  }

  bool is_silent(std::uint32_t state) {
    std::vector<Value> guards;
    std::vector<std::uint32_t> targets;
    WordBuffer made;  // For each hidden step, its place in `targets` or `to_doubt`, and where it leads.
    bool late = false;
    std::uint64_t gaps = runner_.doubts.gaps;
    runner_.expand(states_[state], [&] {
      met_gap_ = met_gap_ || (runner_.doubts.gaps > gaps && !runner_.events().prompted());
      gaps = runner_.doubts.gaps;
      late = late || (until_ && is_late_enough());
      if (late || is_ignored()) return;
      const StepEvents& events = runner_.events();
      if (events.seen().empty()) {
        if (const Context* next =
                runner_.settle(Value::boolean(true), until_ ? Value() : runner_.stopwatch())) {
          made.push(events.prompted() ? to_doubt : targets.size());
          runner_.pack(*next, true, made);
        }
      }
      if (events.prompted()) return;
      guards.push_back(runner_.guard());
      targets.push_back(events.seen().empty() || runner_.faulted() ? to_doubt : to_output);
    });
    if (late || runner_.can_avoid(guards) == Answer::yes) return true;
    for (const Word* at = made.begin(); at != made.end(); at += 1 + StateSet::length(at + 1)) {
      const std::uint32_t next = states_.add(at + 1, runner_);
      if (*at != to_doubt) targets[*at] = next;
    }
    targets_.push_back(std::move(targets));
    return false;
  }

  /// Whether each value of `state` has an output, or a hidden step to a state that is `sure` to have one.
  bool must_speak(std::uint32_t state, const std::vector<bool>& sure) {
    std::vector<Value> guards;
    std::size_t step = 0;
    runner_.expand(states_[state], [&] {
      if (is_ignored() || runner_.events().prompted()) return;
      const std::uint32_t target = step < targets_[state].size() ? targets_[state][step++] : to_doubt;
      if (target == to_output || (target != to_doubt && sure[target])) guards.push_back(runner_.guard());
    });
    return runner_.can_avoid(guards) == Answer::no;
  }

  /// Marks the states that pass `test`, backwards from those with a step that leads to no state.
  template <class Test>
  bool spreads_to_all(Test test) {
    std::vector<std::vector<std::uint32_t>> sources(states_.size());
    std::vector<std::uint32_t> queue;
    for (std::uint32_t state = 0; state < states_.size(); ++state) {
      for (const std::uint32_t target : targets_[state])
        (target < to_doubt ? sources[target] : queue).push_back(state);
    }
    std::vector<bool> marked(states_.size());
    while (!queue.empty()) {
      const std::uint32_t state = queue.back();
      queue.pop_back();
      if (marked[state] || !test(state, marked)) continue;
      marked[state] = true;
      queue.insert(queue.end(), sources[state].begin(), sources[state].end());
    }
    return std::ranges::count(marked, false) == 0;
  }

  StepRunner& runner_;
  const std::optional<mpq_class>& until_;
  StateSet states_;
  bool met_gap_ = false;
  std::vector<std::vector<std::uint32_t>> targets_;  // For each state, of its steps that need no input.
};

}  // namespace

Answer can_stay_silent(StepRunner& runner, const StateSet& states, const std::optional<mpq_class>& until,
                       std::uint32_t limit) {
  SilenceSearch search(runner, until);
  const Answer answer = search.run(states, limit);
  // What the model leaves out may be an output that must come.
  return answer == Answer::yes && search.met_gap() ? Answer::unknown : answer;
}

}  // namespace trawl::conformance
