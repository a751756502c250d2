#include "worker/conformance/judgement.hpp"

#include <algorithm>

#include "worker/conformance/diagnosis.hpp"

namespace trawl::conformance {
namespace {

/// Known values are quicker to follow than zones, until so many states differ only in old clocks.
constexpr std::uint32_t few_states = 8;

/// One log's way through the model.
class Walk {
 public:
  Walk(StepRunner& runner, ObservationSource& log, const Rules& rules)
      : runner_(runner), matcher_(runner), window_(log), rules_(rules) {
    runner.origin = runner.timed() ? rules.tolerance : mpq_class();
  }

  Judgement run() {
    try {
      return walk();
    } catch (const OutOfTime&) {
      runner_.doubts = {.cause = "the time ran out"};
      return given_up();
    }
  }

 private:
  Judgement given_up() {
    return {.kind = Judgement::Kind::given_up, .events = last_, .at = window_[last_].next};
  }

  Judgement walk() {
    const std::function<void()> visit = [this] { take_step(); };
    for (place_ = 0; place_ <= furthest_; ++place_) {
      Stage& stage = window_[place_];
      if (place_ > 0 && stage.states.empty()) continue;
      if (place_ > 0 && asks_nothing(stage.next)) return {.events = place_, .at = stage.next};
      last_ = place_;
      if (overflows_ > rules_.most_overflows) return given_up();
      window_.drop_before(last_);
      overflowed_ = false;
      const auto expand = [&](const Word* state) {
        runner_.expand(state, visit, &stage.next);
        keep_states();
      };
      if (place_ == 0) expand(nullptr);
      while (const std::optional<std::uint32_t> index = stage.states.take_open())
        expand(stage.states[*index]);
      overflows_ += overflowed_;
    }
    return diagnose(runner_, matcher_, window_, last_, rules_);
  }

  [[nodiscard]] bool asks_nothing(const Observation& next) const {
    return next.is_end() && !rules_.complete && (next.delay == 0 || !runner_.timed());
  }

  void take_step() {
    Stage& stage = window_[place_];
    matcher_.begin();
    if (matcher_.finished()) {
      if (!runner_.is_needless()) make_state(matcher_.not_after(runner_.stopwatch(), stage.next));
      return;
    }
    while (!matcher_.finished() && matcher_.advance(window_[place_ + matcher_.count()].next))
      stage.reach = std::max(stage.reach, place_ + matcher_.count());
    if (!matcher_.finished()) return;
    for (const Matcher::Match& match : matcher_.matches()) make_state(match.condition);
  }

  void make_state(Value condition) {
    const Context* state = runner_.settle(condition, matcher_.elapsed());
    if (state == nullptr) return;
    const auto cases = rules_.splits && !state->path.empty() ? runner_.split(*state) : std::nullopt;
    if (!cases) return pack(*state);
    for (const Context& each : *cases) pack(each);
  }

  void pack(const Context& state) {
    const std::uint64_t target = place_ + matcher_.count();
    made_.push(target);
    runner_.pack(state, window_[target].states.size() >= few_states, made_);
  }

  // To compare states ends the life of all values, so it waits until the step is over.
  void keep_states() {
    for (const Word* at = made_.begin(); at != made_.end(); at += 1 + StateSet::length(at + 1)) {
      StateSet& states = window_[*at].states;
      furthest_ = std::max(furthest_, *at);
      // Those that arrive from earlier places must leave room for hidden steps.
      if (states.size() < (*at == place_ ? rules_.most_states : (rules_.most_states + 1) / 2)) {
        states.add(at + 1, runner_);
      } else {
        overflowed_ = runner_.doubts.too_many_states = true;
      }
    }
    made_.clear();
  }

  StepRunner& runner_;
  Matcher matcher_;
  Window window_;
  const Rules& rules_;
  std::uint64_t place_ = 0;
  std::uint64_t last_ = 0;      // The last place so far that had a state.
  std::uint64_t furthest_ = 0;  // The last place that has a state.
  bool overflowed_ = false;
  std::uint64_t overflows_ = 0;
  WordBuffer made_;  // For each new state, its place and its record.
};

}  // namespace

struct LogFollower::Parts {
  StepRunner runner;
};

LogFollower::LogFollower(const WatchedModel& watched) : parts_(new Parts{StepRunner(watched)}) {}

LogFollower::~LogFollower() = default;

Judgement LogFollower::follow(ObservationSource& log, const Rules& rules) {
  StepRunner& runner = parts_->runner;
  runner.begin_log();
  runner.deadline = rules.deadline;
  Judgement judgement = Walk(runner, log, rules).run();
  runner.end_log();
  Doubts& doubts = runner.doubts;
  if (doubts.too_many_states)
    doubts.cause = "the limit of " + std::to_string(rules.most_states) +
                   " states between two events was reached (--max-states)";
  judgement.doubt = doubts.cause;
  judgement.too_many_states = doubts.too_many_states;
  judgement.has_cases = doubts.has_cases;
  judgement.outgrown = doubts.outgrown;
  return judgement;
}

}  // namespace trawl::conformance
