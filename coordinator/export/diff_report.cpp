#include "coordinator/export/diff_report.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "common/change/transition_code.hpp"
#include "coordinator/export/json.hpp"
#include "coordinator/export/words.hpp"

namespace trawl {
namespace {

constexpr std::size_t dependents_shown = 30;

const char* name_of(Dependence kind) {
  return kind == Dependence::data ? "data" : kind == Dependence::control ? "control" : "communication";
}

/// Those that the author wrote, once for all the instances of a machine.
template <class Entry, class IdOf>
std::vector<Entry> as_written(const Model& model, std::vector<Entry> entries, IdOf id_of) {
  std::set<std::pair<Position, std::string>> seen;
  std::erase_if(entries, [&](const Entry& entry) {
    const Transition& transition = model.transitions[id_of(entry)];
    return !transition.written || !seen.emplace(transition.position, transition.label).second;
  });
  return entries;
}

struct Section {
  const char* name;
  const Model& model;
  std::vector<TransitionId> transitions;
};

std::vector<Section> sections_of(const ModelDiff& diff) {
  const auto section = [](const char* name, const Model& model, const std::vector<TransitionId>& ids) {
    return Section{name, model, as_written(model, ids, std::identity{})};
  };
  return {section("added", diff.new_model, diff.comparison.added),
          section("removed", diff.old_model, diff.comparison.removed),
          section("edited", diff.new_model, diff.comparison.edited)};
}

std::vector<Dependent> dependents_of(const ModelDiff& diff) {
  return as_written(diff.new_model, diff.comparison.dependent, std::mem_fn(&Dependent::transition));
}

std::vector<std::string> others_of(const ModelDiff& diff) {
  const auto is_empty = [](const Section& section) { return section.transitions.empty(); };
  if (!diff.comparison.same() && diff.comparison.others.empty() &&
      std::ranges::all_of(sections_of(diff), is_empty))
    return {"steps that the model only implies are changed"};
  return diff.comparison.others;
}

std::string transition_text(const Model& model, TransitionId id) {
  const Transition& transition = model.transitions[id];
  std::string text = one_line(transition.label, 80);
  if (transition.machine != none<MachineId>) {
    const Machine& machine = model.machines[transition.machine];
    text = one_line(machine.type) + "  " + text;
    if (is_drawn(model, transition)) {
      text += fmt::format("  ({} -> {})", one_line(machine.locations[transition.source].name),
                          one_line(machine.locations[transition.target].name));
    }
  }
  return one_line(model.sources.where(transition.position)) + "  " + text;
}

Json transition_json(const Model& model, TransitionId id) {
  const Transition& transition = model.transitions[id];
  Json json{{"label", transition.label},
            {"where", model.sources.where(transition.position)},
            {"line", transition.position.line}};
  if (transition.machine == none<MachineId>) return json;
  const Machine& machine = model.machines[transition.machine];
  json["machine"] = machine.type;
  json["source"] = machine.locations[transition.source].name;
  json["target"] = machine.locations[transition.target].name;
  return json;
}

std::vector<std::string> labels_of(const Model& model, const std::vector<TransitionId>& ids) {
  std::vector<std::string> labels;
  labels.reserve(ids.size());
  for (const TransitionId id : ids) labels.push_back(model.transitions[id].label);
  return labels;
}

std::vector<std::string> inputs_of(const Distinction& found) {
  std::vector<std::string> inputs;
  for (const Distinction::Step& step : found.steps)
    inputs.insert(inputs.end(), step.inputs.begin(), step.inputs.end());
  return inputs;
}

std::string row(std::string_view key, std::string_view value) {
  return fmt::format("{:<11}{}\n", key, value);
}

std::string distinction_text(const ModelDiff& diff) {
  if (!diff.distinction.found) {
    return row("behaviour", diff.distinction.complete
                                ? "no run tells the versions apart"
                                : "no run that tells them apart was found within the limits");
  }
  const Distinction& found = *diff.distinction.found;
  const Model& model = found.in_new ? diff.new_model : diff.old_model;
  std::string text =
      row("behaviour", fmt::format("only the {} version has this run of {}", found.in_new ? "new" : "old",
                                   counted(found.steps.size() - 1, "step")));
  for (std::size_t i = found.steps.size() > 1 ? 1 : 0; i < found.steps.size(); ++i) {
    const Distinction::Step& step = found.steps[i];
    std::vector<std::string> parts = labels_of(model, step.fired);
    for (const std::string& input : step.inputs) parts.push_back("input " + input);
    for (const std::string& output : step.outputs) parts.push_back("output " + output);
    const std::string effects = step.effects.empty() ? "" : "  => " + joined(step.effects, ", ");
    text += fmt::format("{:>9}  {}\n", i, one_line(joined(parts, "; ") + effects));
  }
  const std::vector<std::string> inputs = inputs_of(found);
  return inputs.empty() ? text : text + row("inputs", one_line(joined(inputs, ", "), SIZE_MAX));
}

Json distinction_json(const ModelDiff& diff, const Distinction& found) {
  Json steps = Json::array();
  for (const Distinction::Step& step : found.steps) {
    steps.push_back({{"transitions", labels_of(found.in_new ? diff.new_model : diff.old_model, step.fired)},
                     {"inputs", step.inputs},
                     {"outputs", step.outputs},
                     {"effects", step.effects}});
  }
  return {
      {"only_in", found.in_new ? "new" : "old"}, {"inputs", inputs_of(found)}, {"steps", std::move(steps)}};
}

}  // namespace

std::string diff_text(const ModelDiff& diff) {
  if (diff.comparison.same()) return "equal: nothing has changed\n";
  std::string text;
  for (const Section& section : sections_of(diff)) {
    for (const TransitionId id : section.transitions)
      text += row(section.name, transition_text(section.model, id));
  }
  for (const std::string& other : others_of(diff)) text += row("other", one_line(other));
  const std::vector<Dependent> dependents = dependents_of(diff);
  for (std::size_t i = 0; i < std::min(dependents.size(), dependents_shown); ++i) {
    const Dependent& entry = dependents[i];
    text +=
        row(entry.affected ? "affected" : "affects",
            fmt::format("{}  by {}", transition_text(diff.new_model, entry.transition), name_of(entry.kind)));
  }
  if (dependents.size() > dependents_shown)
    text +=
        row("", fmt::format("and {} more; --json lists them", grouped(dependents.size() - dependents_shown)));
  text += row("impact",
              fmt::format("{:.1f}%: {} of {}{}", 100 * diff.impact.share(),
                          grouped(diff.impact.changed_paths), counted(diff.impact.paths, "maximal path"),
                          diff.impact.complete ? "" : ", as far as the limits allow"));
  return text + distinction_text(diff);
}

std::string diff_json(const ModelDiff& diff) {
  Json json{{"equal", diff.comparison.same()},
            {"other", others_of(diff)},
            {"dependent", Json::array()},
            {"impact", diff.impact.share()},
            {"paths", diff.impact.paths},
            {"changed_paths", diff.impact.changed_paths},
            {"impact_complete", diff.impact.complete},
            {"difference", diff.distinction.found ? distinction_json(diff, *diff.distinction.found) : Json()},
            {"difference_complete", diff.distinction.complete}};
  for (const Section& section : sections_of(diff)) {
    json[section.name] = Json::array();
    for (const TransitionId id : section.transitions)
      json[section.name].push_back(transition_json(section.model, id));
  }
  for (const Dependent& entry : dependents_of(diff)) {
    Json item = transition_json(diff.new_model, entry.transition);
    item["relation"] = entry.affected ? "affected" : "affects";
    item["dependence"] = name_of(entry.kind);
    item["through"] =
        entry.through == none<TransitionId> ? Json() : Json(diff.new_model.transitions[entry.through].label);
    json["dependent"].push_back(std::move(item));
  }
  return json_text(json);
}

}  // namespace trawl
