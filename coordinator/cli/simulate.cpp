#include <fmt/core.h>

#include "common/errors.hpp"
#include "common/source/files.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/dialogue.hpp"
#include "coordinator/cli/play_charts.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/cli/story_options.hpp"
#include "coordinator/export/output_file.hpp"
#include "coordinator/export/words.hpp"
#include "worker/trace/event_script.hpp"
#include "worker/trace/simulator.hpp"

namespace trawl {
namespace {

constexpr std::uint64_t default_steps = 1000;
constexpr std::uint64_t max_steps = 10'000'000;

std::vector<std::vector<std::string>> configurations_along(Executor& executor, const Trace& trace) {
  std::vector<std::vector<std::string>> configurations;
  executor.execute(trace, [&](std::size_t, const Context&, const Outcome& outcome) {
    configurations.push_back(configuration(executor, outcome.context));
  });
  return configurations;
}

class Simulate final : public Command {
 public:
  void declare(Options& options) override {
    declare_model(options, origin_.import);
    options.group("Choice of steps");
    declare_seed(options, seed_);
    options.count({"--steps", "N", "Take at most N random steps (default: 1000)"}, steps_, 0, max_steps);
    options.flag("--interactive", "Ask for each step; steps can be undone", interactive_);
    options.text({"--trace", "FILE", "Start by following this trace"}, trace_path_);
    options.add({"--events", "LIST", "Give these inputs, and let time pass: a,b(1),+100ms,c"},
                Options::Times::optional, [this](const std::string& text) { charts_.events = text; });
    output_.declare(options);
    options.text({"--save", "FILE", "Write the execution as a trace file"}, save_path_);
    options.group("Live Sequence Charts");
    options.text({"--inputs", "FILE", "Give the inputs in this file, before those of --events"},
                 charts_.inputs_path);
    options.count({"--limit", "N", "Show N paths of each kind, and count the rest (default: 20)"},
                  charts_.limit, 1, max_steps);
  }

  ExitStatus run() override {
    if (plays_charts()) return play();
    if (!charts_.inputs_path.empty()) throw InputError("trawl: error: --inputs is for Live Sequence Charts");
    if (charts_.events) read_cues(*charts_.events);
    if (!save_path_.empty()) require_writable(save_path_);
    if (!trace_path_.empty()) adopt(guide_.emplace(read_trace(trace_path_)).origin);
    if (cues_) origin_.import.script.emplace_back();  // Even a script without events is one.
    for (const Cue& cue : cues_.value_or(std::vector<Cue>{})) origin_.import.script.push_back(cue.input);
    for (Sources sources;;) {
      Model model = import_model(origin_.import, std::move(sources));
      origin_.sources = RecordedSources::of(model);
      try {
        return simulate(prepare_origin(std::move(model), origin_));
      } catch (const Simulator::Outgrown& outgrown) {
        origin_.import.outgrown.push_back(outgrown.key);
        sources = origin_.sources.sealed();
      }
    }
  }

 private:
  [[nodiscard]] bool plays_charts() const {
    const bool has_inputs = charts_.events || !charts_.inputs_path.empty() || interactive_;
    return has_inputs &&
           (trace_path_.empty() || !origin_.import.language.empty() ||
            extension_of(origin_.import.path) == ".lsc") &&
           language_for(origin_.import).name == "lsc";
  }

  ExitStatus play() {
    if (!trace_path_.empty() || !save_path_.empty())
      throw InputError(
          "trawl: error: --trace and --save do not go with inputs for charts, which may hold unknowns");
    charts_.import = origin_.import;
    charts_.interactive = interactive_;
    charts_.all = output_.shows_all();
    charts_.format = output_.format();
    if (steps_ != unlimited) charts_.steps = steps_;
    return play_charts(charts_);
  }

  void read_cues(const std::string& text) {
    try {
      cues_ = parse_cues(text);
    } catch (const InputError& error) {
      throw InputError(fmt::format("trawl: error: --events: {}", error.what()));
    }
  }

  /// The trace's property and options hold, but for those that the command line gives.
  void adopt(const TraceOrigin& recorded) {
    const ImportOptions given = origin_.import;
    origin_ = recorded;
    origin_.import.path = given.path;
    const auto prefer_given = [&](auto option) {
      if (given.*option != ImportOptions{}.*option) origin_.import.*option = given.*option;
    };
    prefer_given(&ImportOptions::language);
    prefer_given(&ImportOptions::more_paths);
    prefer_given(&ImportOptions::part);
    prefer_given(&ImportOptions::defines);
    prefer_given(&ImportOptions::include_folders);
    prefer_given(&ImportOptions::semantics);
    prefer_given(&ImportOptions::backlog);
    prefer_given(&ImportOptions::inputs);
  }

  ExitStatus simulate(Model model) {
    const VarId stopwatch = cues_ ? add_stopwatch(model) : none<VarId>;
    Simulator simulator(model, seed_);
    StoryFacts facts;
    std::string refusal;
    if (guide_) {
      Followed followed = follow_record(model, *guide_, true);
      if (!followed.arrived) refusal = divergence_text(*guide_, followed);
      simulator.load(std::move(followed.trace));
    }
    if (cues_ && refusal.empty()) {
      Performance performance = perform(simulator, *cues_, stopwatch);
      facts.configurations = std::move(performance.configurations);
      refusal = performance.refusal;
    }
    if (refusal.empty() && (steps_ != unlimited || !(guide_ || cues_ || interactive_)))
      run_at_random(simulator);
    if (interactive_) {
      if (!refusal.empty()) fmt::print(stderr, "{}\n", std::exchange(refusal, ""));
      dialogue_.hold(simulator, output_.is_text() ? stdout : stderr);
    }
    return report(simulator, std::move(facts), refusal);
  }

  void run_at_random(Simulator& simulator) const {
    const std::uint64_t limit = simulator.trace().steps() + (steps_ == unlimited ? default_steps : steps_);
    while (simulator.trace().moves.size() <= limit) {
      auto step = simulator.random_step();
      if (!step) return;
      simulator.take(std::move(*step));
    }
  }

  ExitStatus report(Simulator& simulator, StoryFacts facts, const std::string& refusal) const {
    const Model& model = simulator.executor().model();
    const bool can_move = !simulator.options().empty();
    const Trace& trace = simulator.trace();
    facts.target = name_of(model, trace.target);
    std::string reason = can_move ? "stopped" : "nothing more can happen";
    if (!facts.target.kind.empty()) reason = target_text(facts.target);
    facts.ending =
        fmt::format("after {}: {}", counted(trace.steps(), "step"), refusal.empty() ? reason : refusal);
    if (!facts.configurations && output_.is_json()) {
      facts.configurations = configurations_along(simulator.executor(), trace);
    }
    if (!save_path_.empty()) write_output(save_path_, trace_json(record_trace(model, trace, origin_)));
    for (const std::string& warning : model.warnings) fmt::print(stderr, "{}\n", warning);
    output_.print(model, trace, facts);
    const bool violated = simulator.halted() || trace.is_lasso();
    return violated || !refusal.empty() ? ExitStatus::violated : ExitStatus::done;
  }

  TraceOrigin origin_;
  std::uint64_t seed_ = 0;
  std::uint64_t steps_ = unlimited;
  bool interactive_ = false;
  std::string trace_path_;
  std::string save_path_;
  std::optional<std::vector<Cue>> cues_;
  StoryOptions output_;
  PlayRequest charts_;

  std::optional<TraceRecord> guide_;
  Dialogue dialogue_;
};

}  // namespace

NamedCommand simulate_command() {
  return {"simulate", "Run one execution: at random, step by step, or by given events",
          std::make_unique<Simulate>()};
}

}  // namespace trawl
