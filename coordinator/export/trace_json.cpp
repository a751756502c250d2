#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "common/errors.hpp"
#include "coordinator/export/json.hpp"
#include "coordinator/export/stories.hpp"
#include "coordinator/export/vetted_json.hpp"
#include "coordinator/run/trace_record.hpp"

namespace trawl {
namespace {

constexpr const char* trace_format = "trawl trace";
constexpr int trace_version = 1;

Json with_place(Json json, const SourcePlace& place) {
  if (!place.file.empty())
    json.update({{"file", place.file}, {"line", place.line}, {"column", place.column}});
  return json;
}

SourcePlace place_from(const Json& json) {
  return {json.value("file", ""), json.value("line", 0U), json.value("column", 0U)};
}

/// `head` with the array "steps" added, one step a line. Only one step is held as JSON at a time.
template <class Step, class ToJson>
std::string with_steps(const Json& head, const std::vector<Step>& steps, ToJson to_json) {
  std::string text = json_text(head);
  text.replace(text.rfind("\n}"), std::string::npos, ",\n  \"steps\": [");
  for (const Step& step : steps) {
    text += &step == steps.data() ? "\n    " : ",\n    ";
    text += json_text(to_json(step), -1);
    text.pop_back();
  }
  return text + "\n  ]\n}\n";
}

Json move_json(const Move& move) {
  Json fired = move.fired;
  if (move.choice == 0 && move.inputs.empty()) return fired;
  Json json{{"fire", std::move(fired)}, {"choice", move.choice}};
  for (const std::string& input : move.inputs) json["inputs"].push_back(exact_text(input));
  return json;
}

Move move_from(const Json& json, std::size_t transitions) {
  Move move;
  for (const Json& place : (json.is_array() ? json : json.at("fire")).get_ref<const Json::array_t&>()) {
    if (!place.is_number_unsigned() || place >= transitions) throw InputError("a step names no transition");
    move.fired.push_back(place.get<TransitionId>());
  }
  if (json.is_array()) return move;
  move.choice = json.value("choice", 0U);
  if (!json.contains("inputs")) return move;
  for (const Json& input : json["inputs"]) move.inputs.push_back(exact_text_from(input));
  return move;
}

TraceRecord record_from(const Json& json) {
  if (!json.is_object() || !json.contains("format") || json["format"] != trace_format) {
    throw InputError("it is other JSON");
  }
  if (json.at("version") != trace_version) throw InputError("another version of trawl wrote it");
  const Json& target = json.at("target");
  TraceRecord record{.origin = {json.at("import"), json.at("sources"), json.at("property"), json.at("fair"),
                                json.value("route", Route{})},
                     .target = {target.at("kind"), target.at("message"), place_from(target)},
                     .cycle_start = json.value("cycle_start", std::size_t{0})};
  for (const Json& name : json.at("transitions")) {
    record.transitions.push_back({name.at("machine"), place_from(name), name.at("label")});
  }
  for (const Json& step : json.at("steps"))
    record.moves.push_back(move_from(step, record.transitions.size()));
  if (record.target.kind == "cycle" &&
      (record.cycle_start == 0 || record.cycle_start >= record.moves.size())) {
    throw InputError("its cycle starts outside it");
  }
  return record;
}

Json bindings_json(const std::vector<Binding>& bindings) {
  Json json = Json::object();
  for (const auto& [name, value] : bindings) json[name] = value;
  return json;
}

Json action_json(const Model& model, const Action& action) {
  constexpr const char* kinds[] = {"input", "output", "send", "receive"};
  Json json{{"changes", bindings_json(action.changes)}};
  if (action.transition != none<TransitionId>) {
    const Transition& transition = model.transitions[action.transition];
    json = with_place(std::move(json), SourcePlace::of(model, transition.position));
    json["machine"] = machine_name(model, action);
    json["label"] = transition.label;
  }
  for (const Signal& signal : action.signals) {
    const Event& event = model.events[signal.event];
    json["events"].push_back(
        {{"kind", kinds[static_cast<int>(event.kind)]}, {"name", event.name}, {"values", signal.values}});
  }
  if (!action.printed.empty()) json["printed"] = action.printed;
  for (const SiteId site : action.findings) json["findings"].push_back(model.sites[site].message);
  return json;
}

}  // namespace

std::string trace_json(const TraceRecord& record) {
  const auto& [import, sources, property, fair, route] = record.origin;
  const TargetName& target = record.target;
  Json head{{"format", trace_format},
            {"version", trace_version},
            {"import", import},
            {"sources", sources},
            {"property", property},
            {"fair", fair},
            {"target", with_place({{"kind", target.kind}, {"message", target.message}}, target.place)},
            {"transitions", Json::array()}};
  if (!route.waypoints.empty()) head["route"] = route;
  if (target.kind == "cycle") head["cycle_start"] = record.cycle_start;
  for (const TransitionName& name : record.transitions) {
    head["transitions"].push_back(with_place({{"machine", name.machine}, {"label", name.label}}, name.place));
  }
  return with_steps(head, record.moves, move_json);
}

TraceRecord read_trace(const std::string& path) {
  if (std::error_code error; std::filesystem::is_directory(path, error)) {
    throw InputError(path + ": error: this is a folder");
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(fmt::format("{}: error: cannot read: {}", path, std::strerror(errno)));
  const auto refusal = [&](const std::exception& error) {
    return InputError(fmt::format("{}: error: not a trace that trawl can read: {}", path, error.what()));
  };
  try {
    return record_from(vetted(Json::parse(file)));
  } catch (const Json::parse_error& error) {
    throw InputError(
        fmt::format("{}: error: not a trace: the JSON breaks off at byte {}; 'trawl check' names "
                    "the trace of each violation",
                    path, error.byte));
  } catch (const Json::exception& error) {
    throw refusal(error);
  } catch (const InputError& error) {
    throw refusal(error);
  }
}

std::string story_json(const Model& model, const Story& story, const StoryFacts& facts) {
  Json head =
      with_place({{"kind", facts.target.kind}, {"message", facts.target.message}}, facts.target.place);
  head["ending"] = facts.ending;
  head["values"] = bindings_json(story.values);
  if (story.cycle_start) head.update({{"cycle_start", *story.cycle_start}, {"drifting", story.drifting}});
  if (facts.reproduced) head.update({{"reproduced", *facts.reproduced}, {"changed", facts.changed}});
  if (facts.configurations) head["configurations"] = *facts.configurations;
  return with_steps(head, story.scenes, [&](const Scene& scene) {
    Json actions = Json::array();
    for (const Action& action : scene.actions) actions.push_back(action_json(model, action));
    return actions;
  });
}

}  // namespace trawl
