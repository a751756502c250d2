// Verdicts on random timed models, against an interpreter of whole times that shares nothing with trawl.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include "coordinator/testing/verdict.hpp"
#include "tests/support/scratch_folder.hpp"

namespace trawl::testing {
namespace {

constexpr int values = 3;
constexpr int locations = 3;
/// Guards cannot tell this value of a clock from greater ones.
constexpr int old = 5;

enum class Act : std::uint8_t { input, output };

struct Message {
  Act act;
  int value;
  bool operator==(const Message&) const = default;
};

struct Entry {
  int delay;
  Message message;
};

struct Log {
  std::vector<Entry> entries;
  int silence = 0;

  [[nodiscard]] std::string text() const {
    std::string text;
    for (const auto& [delay, message] : entries)
      text += fmt::format("delta = {}\n{}({})\n", delay,
                          message.act == Act::input ? "input get" : "output put", message.value);
    return text + fmt::format("delta = {}\n", silence);
  }
};

struct Rule {
  int machine, source, target;
  int earliest, latest;  // On the machine's clock; `old` is no deadline.
  int not_value;
  bool reads, writes, counts, resets;
};

struct State {
  std::array<int, 2> location{};
  std::array<int, 2> clock{};
  int x = 0;
  /// Since the last event.
  int waited = 0;
  /// The output that the step of that event still owes, or -1.
  int owed = -1;
  auto operator<=>(const State&) const = default;
};

struct Step {
  State next;
  std::optional<Message> message;
};

class Reference {
 public:
  explicit Reference(std::mt19937& random) : machines_(1 + static_cast<int>(random() % 2)) {
    const auto below = [&](int count) { return static_cast<int>(random() % count); };
    for (int state = 0; state < machines_ * locations; ++state) {
      for (int count = 1 + below(2); count > 0; --count) {
        const int earliest = below(3);
        const int kind = below(6);
        rules_.push_back({state / locations, state % locations, below(locations), earliest,
                          below(5) == 0 ? old : earliest + below(3), below(2 * values), kind < 2,
                          kind >= 1 && kind<4, below(2) == 0, below(4)> 0});
      }
    }
  }

  [[nodiscard]] std::string text(bool dense) const {
    std::string text = fmt::format(
        "@xlia< system , 1.0 >:\n{} system< and > Random {{\n@property:\nvar int x = 0;\nport input "
        "get(int);\n"
        "port output put(int);\nvar clock c0 = 0;\nvar clock c1 = 0;\n@machine:\n",
        dense ? "timed" : "timed#discrete");
    for (int state = 0; state < machines_ * locations; ++state) {
      const int source = state % locations;
      if (source == 0) text += fmt::format("statemachine M{} {{\n@region:\n", state / locations);
      text += fmt::format("state{} s{} {{\n", source == 0 ? "< start >" : "", source);
      for (const Rule& rule : rules_) {
        if (rule.machine * locations + rule.source == state) text += transition(rule);
      }
      text += source == locations - 1 ? "}\n}\n" : "}\n";
    }
    return text + "}\n";
  }

  /// The verdict, and how many events are accepted.
  [[nodiscard]] std::pair<TestVerdict, std::size_t> judge(const Log& log) const {
    std::set<State> states{State{}};
    for (std::size_t count = 0; count < log.entries.size(); ++count) {
      const auto [delay, message] = log.entries[count];
      std::set<State> after;
      for (const State& state : closure(states, delay)) {
        for (Step step : steps(state, delay)) {
          if (step.message == message && std::exchange(step.next.waited, 0) == delay) after.insert(step.next);
        }
      }
      if (after.empty()) {
        const bool excused = message.act == Act::input && may_be_silent(states, delay);
        return {excused ? TestVerdict::inconclusive : TestVerdict::fail, count};
      }
      states = std::move(after);
    }
    return {may_be_silent(states, log.silence) ? TestVerdict::pass : TestVerdict::fail, log.entries.size()};
  }

  /// What a random run shows, with one number changed half of the time.
  Log random_log(std::mt19937& random) const {
    Log log{.silence = static_cast<int>(random() % 2 * (random() % 9))};
    State state;
    for (int left = static_cast<int>(random() % 14); left > 0; --left) {
      const std::vector<Step> options = steps(state, state.waited + 2);
      if (options.empty()) break;
      const Step step = options[random() % options.size()];
      state = step.next;
      if (step.message) log.entries.push_back({std::exchange(state.waited, 0), *step.message});
    }
    if (log.entries.empty() || random() % 2 == 0) return log;
    Entry& changed = log.entries[random() % log.entries.size()];
    (random() % 2 == 0 ? changed.delay : changed.message.value) = static_cast<int>(random() % 6);
    return log;
  }

  [[nodiscard]] bool has_both_ports() const {
    return std::ranges::any_of(rules_, &Rule::reads) && std::ranges::any_of(rules_, &Rule::writes);
  }

 private:
  static std::string transition(const Rule& rule) {
    return fmt::format("transition --> s{} {{ tguard c{} >= {}; {} guard x != {}; {} {} {} {} }}\n",
                       rule.target, rule.machine, rule.earliest,
                       rule.latest == old ? "" : fmt::format("tguard c{} <= {};", rule.machine, rule.latest),
                       rule.not_value, rule.reads ? "input get(x); guard 0 <= x < 3;" : "",
                       rule.counts ? "x = x < 2 ? x + 1 : 0;" : "", rule.writes ? "output put(x);" : "",
                       rule.resets ? fmt::format("c{} := 0;", rule.machine) : "");
  }

  /// Those that end at most `horizon` after the last event.
  [[nodiscard]] std::vector<Step> steps(State state, int horizon) const {
    if (const int owed = std::exchange(state.owed, -1); owed >= 0)
      return {{state, Message{Act::output, owed}}};
    std::vector<Step> all;
    for (; state.waited <= horizon; ++state.waited) {
      for (const Rule& rule : rules_) fire(rule, state, all);
      for (int& clock : state.clock) clock = std::min(clock + 1, old);
    }
    return all;
  }

  static void fire(const Rule& rule, const State& state, std::vector<Step>& all) {
    const int clock = state.clock.at(rule.machine);
    if (state.location.at(rule.machine) != rule.source || clock < rule.earliest || clock > rule.latest ||
        state.x == rule.not_value) {
      return;
    }
    for (int read = 0; read < (rule.reads ? values : 1); ++read) {
      Step step{state};
      step.next.location.at(rule.machine) = rule.target;
      step.next.x = ((rule.reads ? read : state.x) + (rule.counts ? 1 : 0)) % values;
      if (rule.resets) step.next.clock.at(rule.machine) = 0;
      if (rule.writes) step.message = {Act::output, step.next.x};
      if (rule.reads) step.message = {Act::input, read};
      if (rule.reads && rule.writes) step.next.owed = step.next.x;
      all.push_back(step);
    }
  }

  [[nodiscard]] std::set<State> closure(std::set<State> states, int horizon) const {
    for (std::vector<State> open(states.begin(), states.end()); !open.empty();) {
      const State state = open.back();
      open.pop_back();
      for (const Step& step : steps(state, horizon)) {
        if (!step.message && states.insert(step.next).second) open.push_back(step.next);
      }
    }
    return states;
  }

  [[nodiscard]] bool may_be_silent(const std::set<State>& states, int delay) const {
    const auto has_step = [&](const State& state, auto test) {
      return std::ranges::any_of(steps(state, delay + old), test);
    };
    const auto is_late = [&](const Step& step) { return step.next.waited >= delay; };
    const auto is_output = [](const Step& step) { return step.message && step.message->act == Act::output; };
    const std::set<State> reached = closure(states, delay);
    return std::ranges::any_of(reached, [&](const State& state) { return has_step(state, is_late); }) ||
           std::ranges::any_of(reached, [&](const State& state) {
             return std::ranges::none_of(closure({state}, delay),
                                         [&](const State& later) { return has_step(later, is_output); });
           });
  }

  int machines_;
  std::vector<Rule> rules_;
};

TEST(VerdictDifferential, AgreesWithAnInterpreterOfWholeTimes) {
  const ScratchFolder folder;
  std::map<std::string, int> reasons;
  for (std::uint32_t seed = 0; seed < 120; ++seed) {
    std::mt19937 random(seed);
    const Reference reference(random);
    if (!reference.has_both_ports()) continue;
    const bool dense = seed % 2 == 0;
    VerdictRequest request{.import = {.path = folder.write("random.xlia", reference.text(dense))}};
    std::vector<Log> logs;
    while (logs.size() < 20) {
      logs.push_back(reference.random_log(random));
      request.logs.push_back(folder.write(fmt::format("{}.log", logs.size()), logs.back().text()));
    }
    const VerdictReport report = judge_logs(request, {.threads = 1});
    for (std::size_t i = 0; i < logs.size(); ++i) {
      SCOPED_TRACE(fmt::format("seed {}\n{}{}{}", seed, reference.text(dense), logs[i].text(),
                               report.logs[i].message));
      const auto [verdict, events] = reference.judge(logs[i]);
      const LogVerdict& found = report.logs[i];
      ++reasons[found.reason];
      // With closed guards, dense time has the same traces in whole times, but more states to be stuck in.
      ASSERT_EQ(found.events, events);
      if (found.reason == "undecided" || (dense && found.verdict != TestVerdict::fail)) continue;
      ASSERT_STREQ(name_of(found.verdict), name_of(verdict));
    }
  }
  EXPECT_LT(reasons["undecided"], 10);
  for (const char* reason : {"accepted", "accepted-within-step", "wrong-values", "early-output",
                             "late-output", "forbidden-silence", "unexpected-input"}) {
    EXPECT_GE(reasons[reason], 5) << reason;
  }
}

}  // namespace
}  // namespace trawl::testing
