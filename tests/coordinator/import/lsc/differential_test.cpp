#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "coordinator/run/lsc/script.hpp"
#include "tests/coordinator/import/lsc/reference.hpp"
#include "tests/support/trawl_command.hpp"

namespace trawl::testing::lsc_reference {
namespace {

using Runs = std::set<lsc_reference::Run>;

constexpr int values = 3;

/// An input for the instances from `first` to `last`. Its argument is the unknown X or Y.
struct Cue {
  int kind;
  int first;
  int last;
  int unknown;
};

/// A symbolic play-out, to be instantiated.
class Symbolic {
 public:
  Symbolic(const Specification& specification, const std::vector<Cue>& cues) {
    Sources sources;
    charts_ =
        lsc::parse_charts(sources, sources.add("random.lsc", "message set(0..2)\n" + specification.text));
    for (const Cue& cue : cues) {
      events += kinds[cue.kind].name + ('[' + std::to_string(cue.first)) + ".." + std::to_string(cue.last) +
                ']' +
                (!kinds[cue.kind].has_argument ? " "
                 : cue.unknown == 0            ? "(X) "
                                               : "(Y) ");
    }
    lsc::Inputs inputs;
    lsc::parse_inputs(sources, sources.add("inputs", events), charts_, inputs);
    played_.emplace(lsc::play(sources, charts_, inputs, {.kept = most, .busy_steps = 40, .work = 1500}));
    executor_.emplace(played_->script.model);
    for (const Path& path : played_->paths.kept) {
      if (usable()) add(path);
    }
  }

  [[nodiscard]] bool usable() const {
    const Paths& paths = played_->paths;
    return !paths.cut && paths.count(Path::Ending::cycle) + paths.count(Path::Ending::too_long) == 0 &&
           paths.count(Path::Ending::clean) + paths.count(Path::Ending::fault) < most;
  }

  /// The paths that these values of X and Y take, as `instance` sees them; 0 sees all.
  Runs runs(const std::array<int, 2>& unknowns, int instance) {
    Runs runs;
    for (const Walked& path : paths_) {
      Valuation valuation;
      for (const auto& [symbol, which] : path.symbols)
        valuation[symbol] = executor_->terms().integer(unknowns[which]);
      const auto under = [&](Value value) { return executor_->evaluator().under(valuation, value); };
      if (!std::ranges::all_of(path.constraints, [&](Value formula) { return under(formula).is_true(); }))
        continue;
      lsc_reference::Run run{{}, path.legal};
      for (auto [event, set, argument] : path.events) {
        if (instance != 0 && !set.contains(instance)) continue;
        event.instance = instance != 0 || set.empty() ? instance : static_cast<int>(set.edges()[0]);
        event.argument = static_cast<int>(under(argument).as_small());
        run.events.push_back(event);
      }
      runs.insert(run);
    }
    return runs;
  }

  std::string events;

 private:
  static constexpr std::uint64_t most = 80;
  struct Walked {
    bool legal = false;
    std::vector<std::tuple<Event, lsc::Instances, Value>> events;
    std::vector<Value> constraints;
    std::map<std::uint32_t, int> symbols;
  };

  void add(const Path& path) {
    const lsc::Script& script = played_->script;
    Walked& walked = paths_.emplace_back(Walked{path.ending == Path::Ending::clean});
    retrace(*executor_, path, [&](std::size_t, const Context&, const Outcome& outcome) {
      walked.constraints = outcome.context.path;
      for (const LogEntry& entry : outcome.log) {
        if (entry.kind == LogEntry::Kind::unknown)
          walked.symbols[entry.values[0].number()] = script.unknowns.at(VarId{entry.id}) == "Y";
        if (entry.kind != LogEntry::Kind::event || !script.meanings.contains(EventId{entry.id})) continue;
        const auto [message, phase, input] = script.meanings.at(EventId{entry.id});
        const auto kind = std::ranges::find(kinds, charts_.messages[message].name, &MessageKind::name);
        walked.events.emplace_back(
            Event{static_cast<int>(kind - kinds.begin()), static_cast<Half>(phase)},
            kind->indexed() ? script.zones.decode(std::to_string(entry.values[input ? 0 : 1].as_small()))
                            : lsc::Instances(),
            kind->has_argument ? entry.values.back() : Value());
      }
    });
  }

  lsc::Charts charts_;
  std::optional<lsc::Played> played_;
  std::optional<Executor> executor_;
  std::vector<Walked> paths_;
};

std::vector<Cue> random_cues(unsigned seed, bool sets) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  std::vector<Cue> cues(1 + below(3));
  for (Cue& cue : cues) {
    cue = {below(2), 1 + below(2), 0, below(2)};
    cue.last = sets ? cue.first + below(instances - cue.first + 1) : cue.first;
  }
  return cues;
}

/// For `instance`, or with 0, for the one instance of each cue.
std::vector<Event> instantiated(const std::vector<Cue>& cues, const std::array<int, 2>& unknowns,
                                int instance) {
  std::vector<Event> inputs;
  for (const Cue& cue : cues) {
    if (instance != 0 && (instance < cue.first || instance > cue.last)) continue;
    inputs.push_back({cue.kind, whole, instance == 0 ? cue.first : instance,
                      kinds[cue.kind].has_argument ? unknowns[cue.unknown] : 0});
  }
  return inputs;
}

bool has_legal(const Runs& runs) { return std::ranges::any_of(runs, &lsc_reference::Run::legal); }

TEST(ChartsDifferential, UnknownsStandForEachOfTheirValues) {
  int legal = 0;
  int illegal = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    const Specification specification = random_specification(seed, true);
    const std::vector<Cue> cues = random_cues(seed, false);
    Symbolic symbolic(specification, cues);
    for (int both = 0; both < values * values && symbolic.usable(); ++both) {
      const std::array unknowns{both / values, both % values};
      const auto concrete = all_runs(specification, instantiated(cues, unknowns, 0));
      if (!concrete) continue;
      ASSERT_TRUE(symbolic.runs(unknowns, 0) == *concrete) << specification.text << symbolic.events << both;
      ++(has_legal(*concrete) ? legal : illegal);
    }
  }
  EXPECT_GT(legal, 400);
  EXPECT_GT(illegal, 50);
}

/// A path gives each instance one of its own runs, though a violation by another may cut that short.
void expect_projection(const Runs& seen, const Runs& concrete, bool uniform) {
  EXPECT_TRUE(!uniform || seen == concrete);
  for (const lsc_reference::Run& run : seen) {
    const auto begins_so = [&](const lsc_reference::Run& other) {
      return std::ranges::mismatch(run.events, other.events).in1 == run.events.end();
    };
    EXPECT_TRUE(run.legal ? concrete.contains(run) : std::ranges::any_of(concrete, begins_so));
  }
}

TEST(ChartsDifferential, SetsStandForEachOfTheirInstances) {
  int compared = 0;
  for (unsigned seed = 1000; seed < 1120 && !HasFailure(); ++seed) {
    const Specification specification = random_specification(seed, false);
    const std::vector<Cue> cues = random_cues(seed, true);
    const bool uniform = !specification.tests_index && std::ranges::all_of(cues, [&](const Cue& cue) {
      return cue.first == cues[0].first && cue.last == cues[0].last;
    });
    Symbolic symbolic(specification, cues);
    SCOPED_TRACE(specification.text + symbolic.events);
    for (int both = 0; both < values * values && symbolic.usable(); both += 2) {
      const std::array unknowns{both / values, both % values};
      bool all_legal = true;
      int known = 0;
      for (int instance = 1; instance <= instances; ++instance) {
        const std::vector<Event> inputs = instantiated(cues, unknowns, instance);
        const auto concrete = all_runs(specification, inputs);
        if (!concrete) continue;
        ++known;
        all_legal &= has_legal(*concrete);
        expect_projection(symbolic.runs(unknowns, instance), *concrete, uniform && !inputs.empty());
      }
      if (known < instances) continue;
      EXPECT_EQ(has_legal(symbolic.runs(unknowns, 1)), all_legal);
      ++compared;
    }
  }
  EXPECT_GT(compared, 300);
}

/// Instances that share no message are searched one at a time.
std::optional<bool> consistency_of(const Specification& specification, bool shared) {
  std::vector<Event> inputs;
  for (int instance = 1; instance <= instances; ++instance) {
    if (!shared) inputs.clear();
    inputs.push_back({0, whole, instance});
    for (int value = 0; value < values; ++value) inputs.push_back({1, whole, instance, value});
    if (const auto consistent = is_consistent(specification, inputs); consistent != true) return consistent;
  }
  return true;
}

TEST(ChartsDifferential, CheckAgreesWithASearchOfConcreteStates) {
  const ScratchFolder folder;
  std::map<bool, int> compared;
  for (unsigned seed = 2000; seed < 2080; ++seed) {
    const bool shared = seed % 4 == 0;
    const Specification specification = random_specification(seed, shared);
    const auto consistent = consistency_of(specification, shared);
    if (!consistent || compared[*consistent] == 12) continue;
    // No chart tells 2 from a greater value, and so many values make the argument an unknown.
    const std::string text =
        (seed % 2 == 0 ? "message set(0..2)\n" : "message set(0..99)\n") + specification.text;
    const auto status = [&](const char* property) {
      const std::string file = folder.write("random.lsc", text);
      return run_trawl(folder, {"check", file, "--property", property, "--threads", "1"}).status;
    };
    if (status("safety") != (*consistent ? 0 : 1)) {
      // To the reference, a super-step that never ends is no legal way on either.
      ASSERT_NE(status("termination"), 0) << text;
      continue;
    }
    ++compared[*consistent];
  }
  EXPECT_GE(compared[true], 5);
  EXPECT_GE(compared[false], 5);
}

}  // namespace
}  // namespace trawl::testing::lsc_reference
