// The targets that import a model.
#include <algorithm>

#include "common/errors.hpp"
#include "coordinator/export/lsc/accounts.hpp"
#include "coordinator/export/model_summary.hpp"
#include "coordinator/export/stories.hpp"
#include "coordinator/import/c/parse.hpp"
#include "coordinator/import/harness/harness.hpp"
#include "coordinator/run/plan.hpp"
#include "tests/fuzz/targets.hpp"
#include "worker/trace/event_script.hpp"
#include "worker/trace/simulator.hpp"

/// The linker takes this in place of the library's, since Clang would read any file that an input includes.
trawl::c::Program trawl::c::parse(const std::vector<Unit>& /*units*/, Sources& /*sources*/,
                                  std::vector<std::string>& /*warnings*/) {
  throw InputError("C is not fuzzed");
}

namespace trawl::fuzz {
namespace {

constexpr int most_steps = 8;
constexpr std::size_t most_actions = 10'000;

Request request_of(const Bundle& bundle) {
  Request request{.command = "check", .fair = !bundle.values("--fair").empty()};
  request.observe = bundle.values("--observe");
  request.import = {.path = bundle.name(),
                    .defines = bundle.values("-D"),
                    .formulas = bundle.values("--ltl"),
                    .invariants = bundle.values("--invariant"),
                    .more_paths = bundle.values("--with"),
                    .part = bundle.value("--part"),
                    .ports = bundle.values("--port"),
                    .semantics = bundle.values("--rhapsody").empty() ? "" : "rhapsody"};
  // The first file is then what this model is checked against.
  if (const std::string model = bundle.value("--model"); !model.empty())
    request.import.more_paths.push_back(std::exchange(request.import.path, model));
  return request;
}

void show(const Model& model, const Trace& trace) {
  // A short model can loop a million times in one step, and telling that is honest work.
  const auto is_long = [](const Move& move) { return move.fired.size() > most_actions; };
  if (std::ranges::any_of(trace.moves, is_long)) return;
  const Story story = tell(model, trace);
  for (const char* format : {"text", "json", "msc"})
    story_in(format, model, story, {.target = name_of(model, trace.target)});
}

void simulate(ImportOptions options, const Bundle& bundle) {
  const std::vector<Cue> cues = parse_cues(bundle.value("--events"));
  for (const Cue& cue : cues) options.script.push_back(cue.input);
  Model model = prepare_origin(import_model(options, bundle.sealed()), {});
  const VarId stopwatch = add_stopwatch(model);
  Simulator simulator(model, 0);
  try {
    if (!cues.empty()) perform(simulator, cues, stopwatch);
    for (int taken = 0; taken < most_steps; ++taken) {
      auto step = simulator.random_step();
      if (!step) break;
      simulator.take(std::move(*step));
    }
  } catch (const Simulator::Outgrown&) {
    return;
  }
  show(model, simulator.trace());
}

void play_charts(const Bundle& bundle) {
  Sources sources = bundle.sealed();
  const lsc::Charts charts =
      lsc::parse_charts(sources, sources.add(bundle.name(), bundle.text()), bundle.values("-D"));
  lsc::Inputs inputs;
  lsc::parse_inputs(sources, sources.add("<--events>", bundle.value("--events")), charts, inputs);
  const lsc::Played played = lsc::play(sources, charts, inputs, {.wanted = 1, .kept = 1, .work = most_steps});
  for (const lsc::Account& account : lsc::accounts_of(charts, played))
    lsc::account_text(sources, account, 1, 0);
}

}  // namespace

void fuzz_model(std::string_view input, const ScratchFolder& /*scratch*/) {
  const Bundle bundle(input);
  const Request request = request_of(bundle);
  if (!bundle.values("--events").empty())
    return bundle.name().ends_with(".lsc") ? play_charts(bundle) : simulate(request.import, bundle);
  Model model = import_model(import_options(request), bundle.sealed());
  // A few bytes declare an array at the limit, which takes seconds without any fault.
  if (model.exprs.size() > 200'000) return;
  summary_text(summarise(model));
  // One property for each input is quicker than all, and the inputs' sizes vary enough.
  const std::vector<std::string> properties = chosen_properties(model, request);
  Plan plan = plan_search(std::move(model), request, properties[input.size() % properties.size()]);
  prepare(std::move(plan.model), plan.goal);
}

void fuzz_harness(std::string_view input, const ScratchFolder& /*scratch*/) {
  const Bundle bundle(input);
  Sources sources = bundle.sealed();
  ImportOptions options{.path = bundle.name()};
  if (!bundle.name().ends_with(".json")) {
    options = {.path = "main.c", .more_paths = {bundle.name()}};
    sources.add(options.path, "int x;\nint main(void) {\n  x = f(x, \"a b\");\n\n  return 0;\n}\n");
    for (const auto& [name, table] : harness::find_harness(options, sources).tables)
      std::ignore = table.find({"x = f(x, \"a b\")", "return 0"});
  }
  import_model(options, std::move(sources));
}

void fuzz_trace(std::string_view input, const ScratchFolder& scratch) {
  const TraceRecord record = read_trace(scratch.write("trace.json", std::string(input)));
  const TraceOrigin& origin = record.origin;
  const Model model = prepare_origin(import_model(origin.import, origin.sources.sealed()), origin);
  show(model, follow_record(model, record, input.size() % 2 == 0).trace);
}

}  // namespace trawl::fuzz
