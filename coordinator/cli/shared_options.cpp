#include "coordinator/cli/shared_options.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "common/errors.hpp"
#include "coordinator/export/words.hpp"
#include "worker/filters/built_in.hpp"
#include "worker/search/order.hpp"

namespace trawl {
namespace {

using Times = Options::Times;

/// Where no store can be made in the working folder, that folder gets one under the user's home.
std::string usual_store(const std::string& local) {
  namespace fs = std::filesystem;
  if (access(".", W_OK) == 0 || access(local.c_str(), F_OK) == 0) return local;
  const auto folder_in = [](const char* variable) {
    const char* value = std::getenv(variable);
    return fs::path(value == nullptr ? "" : value);
  };
  fs::path state = folder_in("XDG_STATE_HOME");
  if (!state.is_absolute()) state = folder_in("HOME") / ".local/state";
  std::error_code error;
  const fs::path here = fs::current_path(error);
  if (error || !state.is_absolute()) return local;
  return state / "trawl" / here.relative_path() / local;
}

void declare_properties(Options& options, Request& request) {
  options.group("Properties");
  options.texts({"--property", "P",
                 "Only this one: safety, assertions, livelock, ltl:NAME, ... (trawl info lists more)"},
                request.properties);
  options.texts({"--ltl", "FORMULA", "Check this formula too, as ltl:option1; repeatable"},
                request.import.formulas);
  options.texts({"--invariant", "EXPR", "Check this in every state too, as invariant:1; repeatable"},
                request.import.invariants);
  options.flag("--fair", "Weak fairness: a process that stays able to move does move", request.fair);
}

/// Those of a program that links trawl. The built-in ones have options of their own.
void declare_added_filters(Options& options, Request& request) {
  std::vector<std::string> names;
  for (const auto& [name, maker] : filter_makers()) {
    if (!built_in_filters().contains(name)) names.push_back(name);
  }
  if (names.empty()) return;
  options.add({"--filter", joined(names, "|"), "Run this filter too; repeatable"}, Times::any,
              [&request, names](const std::string& name) {
                if (std::ranges::count(names, name) == 0)
                  throw InputError("choose from " + joined(names, ", "));
                request.filters.push_back(name);
              });
}

void declare_filters(Options& options, Request& request) {
  options.group("Conditions on states");
  options.texts({"--observe", "EXPR", "Count the states where it can hold, and keep a trace to one"},
                request.observe);
  options.add({"--reach", "EXPR", "Stop at the first state where it can hold, with a trace"}, Times::any,
              [&request](const std::string& text) {
                if (text.empty()) throw InputError("it is empty");
                if (!request.reach.empty())
                  throw InputError("a search stops at one condition; join them with ||, or use --observe");
                request.reach = text;
              });
  options.texts({"--avoid", "EXPR", "Go no further from states where it can hold"}, request.avoid);
  options.texts({"--prefer", "EXPR", "Expand states where it can hold first; implies --order weighted"},
                request.prefer);
  options.flag("--until-covered", "Stop once every transition has fired", request.until_covered);
  declare_added_filters(options, request);
}

}  // namespace

void declare_model(Options& options, ImportOptions& import) {
  options.group("Model");
  options.text({"MODEL", "", "The model's file; its extension picks the language"}, import.path,
               Times::required);
  options.texts({"MORE", "", "Further files of the model: C, SCXML or protocols"}, import.more_paths);
  declare_reading(options, import);
}

void declare_reading(Options& options, ImportOptions& import) {
  options.text({"--part", "NAME", "Only this class, state machine, diagram, or check of an architecture"},
               import.part);
  options.text({"--lang", "NAME", "The language, whatever the extension"}, import.language);
  options.texts({"-D", "NAME[=VALUE]", "Define a macro, or replace the value of a constant"}, import.defines);
  options.texts({"-I", "DIR", "Look for included files there"}, import.include_folders);
  options.choice(
      {"--semantics", "uml|rhapsody", "Statecharts: use these step rules instead of the file's own"},
      import.semantics);
  options.texts({"--external", "EVENT",
                 "Statecharts: the environment may send this event, though a chart sends it too"},
                import.inputs);
  options.count({"--backlog", "N", "Statecharts: the environment sends nothing while N messages are queued"},
                import.backlog, 1, 32);
}

void declare_search(Options& options, Request& request) {
  declare_properties(options, request);
  options.group("Search");
  options.choice({"--reduce", "none|all", "Reductions, which change no verdict (default: all)"},
                 request.reduce);
  options.choice({"--merge", "none|equal|subsume", "Which states count as already seen (default: subsume)"},
                 request.merge);
  options.choice({"--merge-scope", "all|ancestors",
                  "Compare a state with all earlier ones (default), or with its ancestors"},
                 request.merge_scope);
  std::string order_names = "bfs";
  for (const auto& [name, order] : orders()) order_names += '|' + name;
  options.choice({"--order", order_names, "The order of the search (default: bfs)"}, request.order);
  declare_seed(options, request.seed);
  options.flag("--shortest", "Find traces of the fewest steps", request.shortest);
  options.count({"--depth", "N", "Expand no state N or more steps from the start"}, request.max_depth, 0,
                max_depth_bound);
  options.count({"--max-steps", "N", "Stop after expanding N states"}, request.max_steps, 1, unlimited);
  options.count({"--max-nodes", "N", "Stop after storing N states"}, request.max_nodes, 1, unlimited);
  options.count({"--max-width", "N", "Keep the first N successors of each state"}, request.max_width, 1,
                INT32_MAX);
  declare_coverage_scope(options, request);
  declare_filters(options, request);
  options.group("After an edit");
  options.flag("--reuse", "Skip the work of a stored run that the edit left valid", request.reuse);
  options.text({"--reuse-run", "RUN", "The same, from this run"}, request.reuse_run);
  options.text(
      {"--changed-since", "OLD", "Search fully only what the changes since OLD affect; proves nothing"},
      request.changed_since);
}

void declare_route(Options& options, Request& request) {
  options.group("Hit-or-Jump");
  options.texts(
      {"--through", "WHAT", "Seek a path through a transition, state, message or condition; repeatable"},
      request.route.waypoints);
  options.flag("--any-order", "Pass them in any order, not as given", request.route.any_order);
  options.count({"--jump-height", "N", "Look N steps ahead before each jump (default: 5)"},
                request.jump.height, 1, 10'000);
  options.count({"--jump-width", "N", "Go on from the N best states (default: 2)"}, request.jump.width, 1,
                10'000);
  options.count({"--jump-trials", "N", "Give up after N jumps without a gain (default: 1000)"},
                request.jump.trials, 1, INT32_MAX);
}

void declare_coverage_scope(Options& options, Request& request) {
  options.choice(
      {"--coverage-scope", "model|instance", "Count coverage for each type of machine, or for each instance"},
      request.coverage_scope);
}

void declare_store(Options& options, std::string& store) {
  store = usual_store(store);
  options.text({"--store", "DIR", "Where runs are kept (default: .trawl)"}, store);
}

void declare_ports(Options& options, ImportOptions& import) {
  options.texts({"--port", "CHANNEL", "A Promela channel that leads to the environment; repeatable"},
                import.ports);
}

void declare_placement(Options& options, Placement& placement) {
  options.count({"--threads", "N", "Search threads of each process (default: the cores it may use)"},
                placement.threads, 1, 1024);
  options.count({"--workers", "N", "Search in N processes, started through MPI"}, placement.workers, 1,
                65536);
  options.text({"--hostfile", "FILE", "The hosts of the workers, as mpirun reads them"}, placement.hostfile);
}

void declare_resources(Options& options, Resources& resources) {
  Budget& budget = resources.budget;
  options.group("Resources");
  declare_placement(options, resources.placement);
  options.add({"--memory", "SIZE", "Memory of each worker, such as 512M or 16G"}, Times::optional,
              [&budget](const std::string& text) { budget.memory = parse_size(text); });
  options.add({"--time", "DURATION", "Stop after this long, such as 90s or 8h"}, Times::optional,
              [&budget](const std::string& text) { budget.seconds = parse_duration(text); });
  options.add({"--checkpoint", "DURATION", "Time between checkpoints (default: 60s)"}, Times::optional,
              [&budget](const std::string& text) { budget.checkpoint_seconds = parse_duration(text); });
  declare_store(options, resources.store);
  options.flag("--no-native", "Interpret the model instead of compiling it", budget.native, false);
}

void declare_json(Options& options, bool& json) {
  options.flag("--json", "Print one JSON object instead of text", json);
}

void declare_seed(Options& options, std::uint64_t& seed) {
  options.count({"--seed", "N", "The seed of random choices (default: 0)"}, seed, 0, UINT64_MAX);
}

}  // namespace trawl
