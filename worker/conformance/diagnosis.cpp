#include "worker/conformance/diagnosis.hpp"

#include <algorithm>

#include "common/term/numbers.hpp"
#include "worker/conformance/silence.hpp"
#include "worker/conformance/wording.hpp"

namespace trawl::conformance {
namespace {

using Kind = Judgement::Kind;

constexpr std::size_t most_prospects = 20;

class Diagnosis {
 public:
  Diagnosis(StepRunner& runner, Matcher& matcher, Window& window, std::uint64_t last, const Rules& rules)
      : runner_(runner), matcher_(matcher), window_(window), rules_(rules), last_(last), place_(last) {}

  Judgement run() {
    for_each_step(UINT64_MAX, [this](std::uint64_t from) { go_furthest(from); });
    result_.events = place_;
    result_.at = window_[place_].next;
    // All that could follow the log has been tried, so what is lost in listing the rest is no doubt.
    const Doubts doubts = runner_.doubts;
    for_each_step(place_, [this](std::uint64_t from) { look_ahead(from); });
    if (has_states()) runner_.doubts = doubts;
    result_.kind = kind();
    return std::move(result_);
  }

 private:
  template <class Visit>
  void for_each_step(std::uint64_t unsteered, Visit visit) {
    for (std::uint64_t from = window_.first(); from <= last_; ++from) {
      if (from < last_ && window_[from].reach < place_) continue;
      const std::function<void()> step = [&] {
        matcher_.begin();
        if (!runner_.faulted()) visit(from);
      };
      const Stage& stage = window_[from];
      const Observation* next = from == unsteered ? nullptr : &stage.next;
      if (from == 0) runner_.expand(nullptr, step, next);
      for (std::uint32_t i = 0; i < stage.states.size(); ++i) {
        if (!stage.states.is_covered(i)) runner_.expand(stage.states[i], step, next);
      }
    }
  }

  void go_furthest(std::uint64_t from) {
    const auto possible = [this](const Matcher::Match& match) { return runner_.allows(match.condition); };
    while (!matcher_.finished() && matcher_.advance(window_[from + matcher_.count()].next)) {
      if (from + matcher_.count() > place_ && std::ranges::any_of(matcher_.matches(), possible))
        place_ = from + matcher_.count();
    }
  }

  void look_ahead(std::uint64_t from) {
    while (from + matcher_.count() < place_) {
      if (matcher_.finished() || !matcher_.advance(window_[from + matcher_.count()].next)) return;
    }
    const StepEvents& events = runner_.events();
    const bool begun = matcher_.count() > 0 || runner_.initialises();
    for (const Matcher::Match& match : matcher_.matches()) {
      if (matcher_.finished() || !runner_.allows(match.condition)) continue;
      for (std::size_t i = 0; i < events.seen().size(); ++i) {
        if (events.can_follow(i, matcher_.count(), match.taken))
          consider(events.seen()[i], match.condition, begun);
      }
    }
  }

  /// `event` can be next under `condition`. Its step has `begun`, so no state tells of it.
  void consider(const StepEvents::Seen& event, Value condition, bool begun) {
    Terms& terms = runner_.terms();
    const Observation& next = result_.at;
    const auto can = [&](Value first, Value second) { return runner_.allows(terms.both(first, second)); };
    if (begun) {
      const bool awaits_input = runner_.watched().meanings[event.event] == Meaning::input;
      waits_within_step_ |= awaits_input || can(condition, matcher_.not_before(event.time, next));
      rests_within_step_ |= awaits_input;
    }
    if (same_port(event, next)) {
      const Value fitting = terms.both(condition, matcher_.same_values(event, next));
      const Value not_before = matcher_.not_before(event.time, next);
      const Value not_after = matcher_.not_after(event.time, next);
      other_values_ |= can(condition, terms.both(not_before, not_after));
      earlier_ |= can(fitting, not_after);
      later_ |= can(fitting, not_before);
    }
    if (result_.allowed.size() < most_prospects) {
      result_.allowed.insert(prospect(event, condition));
    } else if (!result_.more_allowed) {
      result_.more_allowed = !result_.allowed.contains(prospect(event, condition));
    }
  }

  Prospect prospect(const StepEvents::Seen& event, Value condition) {
    Terms& terms = runner_.terms();
    std::vector<Slot> slots{{.name = "delta", .is_delay = true}};
    const Value last_event = terms.add(matcher_.elapsed(), from_mpq(terms, runner_.origin));
    std::vector<Value> values{terms.subtract(event.time, last_event)};
    for (const Value value : runner_.events().values(event)) {
      const std::size_t index = values.size() - 1;
      slots.push_back(
          value_slot(runner_.watched().model, event.event, index, "v" + std::to_string(index + 1)));
      values.push_back(value);
    }
    std::vector<Value> path = runner_.path();
    path.push_back(condition);
    Wording words = put_in_words(runner_, slots, std::move(values), path);
    return {event.event,
            runner_.timed() ? words.values[0] : "",
            {words.values.begin() + 1, words.values.end()},
            std::move(words.conditions)};
  }

  bool has_states() { return !window_[place_].states.empty(); }

  Answer silence(const std::optional<mpq_class>& until) {
    if (!has_states()) return Answer::no;
    const Answer answer = can_stay_silent(runner_, window_[place_].states, until, rules_.most_states);
    if (answer == Answer::unknown) runner_.doubts.note("it is not known whether an output must come here");
    return answer;
  }

  bool may_wait() {
    if (!runner_.timed() || result_.at.delay == 0) return true;
    return waits_within_step_ || silence(result_.at.delay) == Answer::yes;
  }

  Kind kind() {
    const Observation& next = result_.at;
    if (!has_states() && result_.allowed.empty()) {
      runner_.doubts.note("the model cannot start");
      return Kind::given_up;
    }
    if (next.is_end()) {
      if (!may_wait()) return Kind::forbidden_silence;
      if (rules_.complete && !rests_within_step_ && silence(std::nullopt) != Answer::yes)
        return Kind::missing_output;
      return has_states() ? Kind::accepted : Kind::accepted_within_step;
    }
    if (runner_.watched().meanings[next.events[0]] == Meaning::input)
      return may_wait() ? Kind::unexpected_input : Kind::forbidden_silence;
    if (other_values_) return Kind::wrong_values;
    if (earlier_) return Kind::late_output;
    return later_ ? Kind::early_output : Kind::unexpected_output;
  }

  StepRunner& runner_;
  Matcher& matcher_;
  Window& window_;
  const Rules& rules_;
  std::uint64_t last_;
  std::uint64_t place_;  // Of the first observation that no step gets past.
  Judgement result_;

  bool waits_within_step_ = false;
  bool rests_within_step_ = false;
  // How the model could have had the output of the log.
  bool other_values_ = false;
  bool earlier_ = false;
  bool later_ = false;
};

}  // namespace

Judgement diagnose(StepRunner& runner, Matcher& matcher, Window& window, std::uint64_t last,
                   const Rules& rules) {
  return Diagnosis(runner, matcher, window, last, rules).run();
}

}  // namespace trawl::conformance
