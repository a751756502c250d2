#include "worker/trace/event_script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "common/errors.hpp"
#include "worker/trace/simulator.hpp"
#include "worker/trace/spelling.hpp"
#include "worker/trace/story.hpp"

namespace trawl {
namespace {

/// Splits at the commas outside brackets, and trims each part.
std::vector<std::string> comma_separated(const std::string& text) {
  std::vector<std::string> parts(text.empty() ? 0 : 1);
  int depth = 0;
  for (const char character : text) {
    depth += (character == '(') - (character == ')');
    if (character == ',' && depth == 0) {
      parts.emplace_back();
    } else if (character != ' ' || !parts.back().empty()) {
      parts.back() += character;
    }
  }
  for (std::string& part : parts) part.erase(part.find_last_not_of(' ') + 1);
  return parts;
}

std::string parse_wait(const std::string& word) {
  constexpr std::size_t max_digits = 12;
  const std::map<std::string, std::uint64_t> units{{"", 1},       {"ms", 1},       {"s", 1000},
                                                   {"m", 60'000}, {"min", 60'000}, {"h", 3'600'000}};
  const std::size_t end = std::min(word.find_first_not_of("0123456789.", 1), word.size());
  std::string digits = word.substr(1, end - 1);
  const std::size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  const auto unit = units.find(word.substr(end));
  if (digits.empty() || digits.size() > max_digits || digits.find('.') != std::string::npos ||
      unit == units.end()) {
    throw InputError(fmt::format("'{}' is not a wait such as +5, +100ms or +1.5s", word));
  }
  return fmt::format("{}/1{}", std::stoull(digits) * unit->second, std::string(digits.size() - point, '0'));
}

/// An input may be named without the machines that hold it.
bool is_named(const Event& event, const std::string& name) {
  return event.kind == EventKind::input && (event.name == name || event.name.ends_with('.' + name));
}

void require_inputs(const Model& model, const std::vector<Cue>& cues) {
  for (const Cue& cue : cues) {
    const auto named = [&](const Event& event) { return is_named(event, cue.input); };
    if (cue.input.empty() || std::ranges::any_of(model.events, named)) continue;
    std::set<std::string> known;
    for (const Event& event : model.events) {
      if (event.kind == EventKind::input) known.insert(event.name);
    }
    throw InputError(fmt::format("{}: error: no input '{}'; there are {}{}", model.sources.where({}),
                                 cue.input, fmt::join(known, ", "), known.empty() ? "none" : ""));
  }
}

class Performer {
 public:
  Performer(Simulator& simulator, VarId stopwatch)
      : simulator_(simulator),
        executor_(simulator.executor()),
        model_(executor_.model()),
        terms_(executor_.terms()),
        stopwatch_(stopwatch) {}

  Performance perform(std::span<const Cue> cues) {
    Performance performance;
    if (simulator_.trace().moves.empty()) step_silently(When::at_once) || step_silently(When::by_now);
    if (!simulator_.trace().moves.empty()) now_ = time_in(simulator_.context());
    come_to_rest();
    performance.configurations.push_back(configuration(executor_, simulator_.context()));
    for (std::size_t next = 0; next < cues.size() && !simulator_.halted();) {
      visited_.clear();
      if (cues[next].input.empty()) {
        now_ = terms_.add(now_, terms_.number(cues[next++].wait));
        while (step_silently(When::after_waiting)) come_to_rest();
        continue;
      }
      const std::size_t taken = give(cues.subspan(next));
      if (taken == 0 && !simulator_.halted()) {
        performance.refusal = fmt::format("event {}, '{}', cannot be taken here", next + 1, cues[next].input);
      }
      if (taken == 0) break;
      visited_.clear();
      come_to_rest();
      next += taken;
      performance.configurations.insert(performance.configurations.end(), taken,
                                        configuration(executor_, simulator_.context()));
    }
    return performance;
  }

 private:
  enum class When : std::uint8_t { at_once, now, by_now, after_waiting };

  [[nodiscard]] Value time_in(const Context& context) const {
    return stopwatch_ == none<VarId> ? now_ : context.cells[executor_.evaluator().cells().first[stopwatch_]];
  }

  /// The formula under which `outcome` ends at that time.
  Value ends(const Outcome& outcome, When when) {
    const Value time = time_in(outcome.context);
    if (when == When::at_once) return terms_.compare(TermKind::equal, time, time_in(simulator_.context()));
    return terms_.compare(when == When::now ? TermKind::equal : TermKind::less_equal, time, now_);
  }

  bool can_end(const Outcome& outcome, When when) {
    return executor_.evaluator().solver().satisfiable(outcome.context.path, ends(outcome, when)) ==
           Answer::yes;
  }

  [[nodiscard]] std::vector<const LogEntry*> inputs_of(const Outcome& outcome) const {
    std::vector<const LogEntry*> inputs;
    for (const LogEntry& entry : outcome.log) {
      if (entry.kind == LogEntry::Kind::event && model_.events[EventId{entry.id}].kind == EventKind::input) {
        inputs.push_back(&entry);
      }
    }
    return inputs;
  }

  /// Takes the first step without input that leads to a state not visited since the last cue.
  bool step_silently(When when) {
    constexpr std::size_t max_silent_steps = 10'000;
    if (visited_.size() > max_silent_steps) return false;
    visited_.insert(hash_of(simulator_.context(), simulator_.trace().moves.empty()));
    const std::vector<Outcome>& options = simulator_.options();
    for (std::size_t i = 0; i < options.size(); ++i) {
      if (!inputs_of(options[i]).empty()) continue;
      if (when == When::after_waiting && can_end(options[i], When::at_once)) continue;
      auto step = simulator_.with_inputs(i, ends(options[i], when));
      if (!step || (!step->outcome.faulted && visited_.contains(hash_of(step->outcome.context)))) continue;
      simulator_.take(std::move(*step));
      return true;
    }
    return false;
  }

  void come_to_rest() {
    const auto takes_input = [&](const Outcome& outcome) { return !inputs_of(outcome).empty(); };
    while (std::ranges::none_of(simulator_.options(), takes_input) && step_silently(When::at_once)) {
    }
  }

  /// Returns how many of `cues` one step took.
  std::size_t give(std::span<const Cue> cues) {
    do {
      const std::vector<Outcome>& options = simulator_.options();
      for (std::size_t i = 0; i < options.size(); ++i) {
        const std::vector<const LogEntry*> inputs = inputs_of(options[i]);
        if (inputs.empty() || inputs.size() > cues.size()) continue;
        Value condition = ends(options[i], When::now);
        for (std::size_t k = 0; k < inputs.size(); ++k)
          condition = terms_.both(condition, fits(*inputs[k], cues[k]));
        if (auto step = simulator_.with_inputs(i, condition)) {
          simulator_.take(std::move(*step));
          return inputs.size();
        }
      }
    } while (step_silently(When::now) || step_silently(When::by_now));
    return 0;
  }

  /// The formula under which `input` is the one that `cue` gives.
  Value fits(const LogEntry& input, const Cue& cue) {
    const Event& event = model_.events[EventId{input.id}];
    Value condition = Value::boolean(is_named(event, cue.input) && cue.values.size() <= input.values.size());
    for (std::size_t i = 0; i < cue.values.size() && !condition.is_false(); ++i) {
      const Sort sort = executor_.sort_of(EventId{input.id}, i);
      std::optional<Value> value = executor_.constant(cue.values[i], sort);
      if (const EnumId enumeration = enumeration_of(event, i); enumeration != none<EnumId>) {
        for (const auto& [number, name] : model_.enumerations[enumeration].names) {
          if (name == cue.values[i]) value = terms_.integer(number);
        }
      }
      condition =
          value ? terms_.both(condition, terms_.equal(input.values[i], *value, sort)) : Value::boolean(false);
    }
    return condition;
  }

  Simulator& simulator_;
  Executor& executor_;
  const Model& model_;
  Terms& terms_;
  VarId stopwatch_;
  Value now_;
  std::unordered_set<std::uint64_t> visited_;
};

}  // namespace

std::vector<Cue> parse_cues(const std::string& text) {
  std::vector<Cue> cues;
  for (const std::string& word : comma_separated(text)) {
    const std::size_t open = word.find('(');
    if (word.starts_with('+')) {
      cues.push_back({.wait = parse_wait(word)});
    } else if (word.empty() || open == 0 || (open != std::string::npos && !word.ends_with(')'))) {
      throw InputError(fmt::format("'{}' is not an event such as tick or set(1,true)", word));
    } else if (open == std::string::npos) {
      cues.push_back({word});
    } else {
      cues.push_back({word.substr(0, open), comma_separated(word.substr(open + 1, word.size() - open - 2))});
    }
  }
  return cues;
}

Performance perform(Simulator& simulator, const std::vector<Cue>& cues, VarId stopwatch) {
  require_inputs(simulator.executor().model(), cues);
  return Performer(simulator, stopwatch).perform(cues);
}

}  // namespace trawl
