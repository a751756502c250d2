#include "coordinator/run/protocol_runs.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "coordinator/import/protocol/importers.hpp"
#include "coordinator/import/protocol/ports.hpp"
#include "coordinator/run/trace_record.hpp"
#include "worker/trace/story.hpp"

namespace trawl::protocol {
namespace {

/// A component with unbounded data has no last state.
constexpr std::uint64_t most_states_for_values = 50'000;

/// Tells the trace files of one search, whose model is prepared once.
class Narrator {
 public:
  Story story(const std::string& path) {
    const TraceRecord record = read_trace(path);
    if (!model_)
      model_ =
          prepare_origin(import_model(record.origin.import, record.origin.sources.sealed()), record.origin);
    const Followed followed = follow_record(*model_, record, false);
    if (!followed.arrived) throw Failure("internal error: " + path + " does not replay");
    return tell(*model_, followed.trace);
  }
  [[nodiscard]] const Model& model() const { return *model_; }

 private:
  std::optional<Model> model_;
};

/// What the environment supplies on one port.
struct Input {
  std::string method;
  std::vector<Parameter> parameters;
};

void note_values(const Input& input, const std::vector<std::string>& values, Suggestion& suggestion) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Type type = input.parameters.at(i).type;
    if (type == Type::boolean || type == Type::enumeration) continue;  // They take all their values anyway.
    constexpr std::size_t longest_number = 18;
    const bool bare = type == Type::text || (type == Type::integer && values[i].size() <= longest_number);
    const std::string value = bare ? values[i] : '"' + values[i] + '"';
    std::vector<std::string>& set = suggestion.values[input.method][type];
    if (std::ranges::count(set, value) == 0) set.push_back(value);
  }
}

}  // namespace

Comparison compare(ImportOptions files, const Session& session) {
  files.part = difference_part;
  const RunReport report = start_run({.command = "check", .import = files, .shortest = true}, session);
  const SearchReport& search = report.searches[0];
  Comparison comparison{search.verdict, search.reasons};
  if (search.violations.empty()) return comparison;
  Narrator narrator;
  const Story story = narrator.story(search.violations[0].trace);
  comparison.owner = narrator.model().sites[story.site].key == 0 ? files.path : files.more_paths[0];
  for (const Scene& scene : story.scenes) {
    for (const trawl::Action& action : scene.actions) {
      if (!action.printed.empty()) comparison.trace.push_back(action.printed);
    }
  }
  return comparison;
}

Suggestion suggest_values(ImportOptions file, const Sources& sources, const Component& component,
                          const Session& session) {
  if (component.implementation.empty()) {
    sources.fail(component.position,
                 "values are found by exploring an implementation, and '" + component.path + "' has none");
  }
  std::map<std::string, Input> inputs;
  for (const PortUse& use : find_ports(import_implementation(component, file, sources), component)) {
    if (use.action && !use.emits) inputs[use.port] = {use.action->method, use.parameters};
  }
  file.part = component.path + ":paths";
  const RunReport report =
      start_run({.command = "explore", .import = file, .max_nodes = most_states_for_values}, session);
  const SearchReport& search = report.searches[0];
  Suggestion suggestion{.paths = search.observations.size(), .complete = search.complete};
  Narrator narrator;
  for (const Observation& path : search.observations) {
    suggestion.complete &= path.example || path.states == 0;
    if (!path.example) continue;
    ++suggestion.reached;
    for (const Scene& scene : narrator.story(path.example->trace).scenes) {
      for (const trawl::Action& action : scene.actions) {
        for (const Signal& signal : action.signals) {
          const Event& event = narrator.model().events[signal.event];
          if (event.kind == EventKind::input) note_values(inputs.at(event.name), signal.values, suggestion);
        }
      }
    }
  }
  return suggestion;
}

}  // namespace trawl::protocol
