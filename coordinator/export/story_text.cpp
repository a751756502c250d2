#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "coordinator/export/chart.hpp"
#include "coordinator/export/lsc/pictures.hpp"
#include "coordinator/export/stories.hpp"
#include "coordinator/export/words.hpp"
#include "worker/search/stepper.hpp"

namespace trawl {
namespace {

constexpr std::size_t label_limit = 100;
constexpr std::size_t label_column_limit = 44;
constexpr std::size_t bindings_shown = 40;

/// The file's name without its folder, and the line.
std::string short_place(const Model& model, Position position) {
  if (position.file == none<FileId>) return "";
  const std::string& path = model.sources[position.file].path;
  return fmt::format("{}:{}", one_line(path.substr(path.rfind('/') + 1)), position.line);
}

std::string padded(const std::string& text, std::size_t width) {
  return text + std::string(width - std::min(width, width_of(text)) + 2, ' ');
}

std::vector<std::string> binding_texts(const std::vector<Binding>& bindings) {
  std::vector<std::string> texts;
  for (const auto& [name, value] : bindings) {
    if (texts.size() == bindings_shown) {
      texts.push_back(fmt::format("and {} more", grouped(bindings.size() - bindings_shown)));
      break;
    }
    texts.push_back(one_line(name) + " = " + one_line(value));
  }
  return texts;
}

std::string effects_text(const Model& model, const Action& action) {
  std::vector<std::string> effects;
  effects.reserve(action.signals.size());
  for (const Signal& signal : action.signals) effects.push_back(signal_text(model, signal, true));
  for (std::string& change : binding_texts(action.changes)) effects.push_back(std::move(change));
  if (!action.printed.empty())
    effects.push_back(fmt::format("prints \"{}\"", one_line(action.printed, 1000)));
  for (const SiteId site : action.findings) effects.push_back("<< " + one_line(model.sites[site].message));
  return joined(effects, "; ");
}

/// The machine, the place and the label.
std::array<std::string, 3> columns_of(const Model& model, const Action& action, std::size_t step) {
  if (action.transition == none<TransitionId>) {
    const auto is_invariant = [&](SiteId site) { return model.sites[site].kind == SiteKind::invariant; };
    if (std::ranges::any_of(action.findings, is_invariant)) return {"", "", "(the state is checked)"};
    return {"", "", step == 0 ? "(start)" : "(no transition)"};
  }
  return {machine_name(model, action), short_place(model, model.transitions[action.transition].position),
          label_text(model, action)};
}

std::string gap_text(std::size_t count, std::string_view noun) {
  return count == 0
             ? ""
             : fmt::format("  ... {} left out; 'trawl replay --all' shows them\n", counted(count, noun));
}

std::string whereabouts_text(const Model& model, const Story& story) {
  std::size_t width = 0;
  for (const auto& [id, at] : story.machines)
    width = std::max(width, width_of(one_line(model.machines[id].name)));
  std::string text;
  for (const auto& [id, at] : story.machines) {
    const Location& location = model.machines[id].locations[at];
    // From the statement on, since a line may hold several.
    const std::string_view whole = model.sources.line(location.position);
    const std::size_t start = std::min<std::size_t>(std::max(location.position.column, 1U) - 1, whole.size());
    const std::string line = one_line(whole.substr(start), label_limit);
    text += fmt::format("    {}{}  {}\n", padded(one_line(model.machines[id].name), width),
                        short_place(model, location.position),
                        location.drawn || line.empty() ? one_line(location.name) : line);
  }
  return text;
}

std::string values_text(const Story& story) {
  if (story.values.empty()) return "";
  return fmt::format("  values other than 0: {}\n", joined(binding_texts(story.values), "; "));
}

std::string ending_text(const Model& model, const Story& story) {
  if (story.cycle_start) {
    std::vector<std::string> names = story.drifting;
    if (names.size() > bindings_shown) names.resize(bindings_shown + 1), names.back() = "...";
    const std::string drift =
        names.empty() ? "" : "; values that may differ each round: " + one_line(joined(names, ", "), 1000);
    return fmt::format("  ----- back to step {}, for ever{} -----\n", *story.cycle_start, drift);
  }
  if (story.site == none<SiteId>) return "";
  if (story.site == endless_step) {
    return model.sources.diagnostic(model.routines[story.endless].position, "runtime",
                                    "the next step can stay in this loop") +
           '\n';
  }
  const Site& site = model.sites[story.site];
  if (story.site == model.deadlock) return "  nothing can move:\n" + state_text(model, story);
  const TargetName name = name_of(model, Target{Target::Kind::site, {story.site}});
  const bool needs_values = site.kind != SiteKind::assertion || story.scenes.size() > terminal_margin;
  return (needs_values ? values_text(story) : "") +
         model.sources.diagnostic(site.position, name.kind, one_line(name.message)) + '\n';
}

}  // namespace

std::string machine_name(const Model& model, const Action& action) {
  if (action.transition == none<TransitionId>) return "";
  const MachineId machine = model.transitions[action.transition].machine;
  return machine == none<MachineId> ? "" : one_line(model.machines[machine].name);
}

std::string label_text(const Model& model, const Action& action) {
  if (action.transition == none<TransitionId>) return "";
  const Transition& transition = model.transitions[action.transition];
  std::string label = one_line(transition.label, label_limit);
  if (transition.machine == none<MachineId>) return label;
  const std::vector<Location>& locations = model.machines[transition.machine].locations;
  if (std::max(transition.source, transition.target) >= locations.size()) return label;
  const Location& source = locations[transition.source];
  const Location& target = locations[transition.target];
  if ((!source.drawn && !target.drawn) || label.starts_with(source.name + " -> ")) return label;
  return fmt::format("{} ({} -> {})", label, one_line(source.name), one_line(target.name));
}

std::string signal_text(const Model& model, const Signal& signal, bool marked) {
  const Event& event = model.events[signal.event];
  const std::string values = joined(signal.values, ",");
  const bool incoming = event.kind == EventKind::input || event.kind == EventKind::receive;
  // An event on an array of queues is shown by the one that it used.
  const std::string& name =
      event.name.find("[]") == std::string::npos || signal.link.empty() ? event.name : signal.link;
  if (marked) return one_line(name + (incoming ? '?' : '!') + values);
  return one_line(values.empty() ? name : fmt::format("{}({})", name, values));
}

std::string target_text(const TargetName& target) {
  if (target.kind == "condition") return "reached " + one_line(target.message);
  return one_line(target.message) + (target.place.file.empty() ? "" : " at " + one_line(target.place.text()));
}

std::string scenes_text(const Model& model, const Story& story) {
  std::array<std::size_t, 3> widths{};
  for (const Scene& scene : story.scenes) {
    for (const Action& action : scene.actions) {
      const auto columns = columns_of(model, action, scene.step);
      for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], width_of(columns[i]));
    }
  }
  widths[2] = std::min(widths[2], label_column_limit);
  const std::size_t digits = std::to_string(story.steps).size() + 2;
  std::string text;
  std::size_t expected = story.scenes.empty() ? 0 : story.scenes[0].step;
  for (const Scene& scene : story.scenes) {
    text += gap_text(scene.step - expected, "step");
    expected = scene.step + 1;
    if (scene.step == story.cycle_start) text += "  ----- the cycle starts here -----\n";
    for (const Action& action : scene.actions) {
      if (&action == &scene.actions[scene.actions.size() / 2]) text += gap_text(scene.left_out, "transition");
      text +=
          fmt::format("{:>{}}  ", &action == scene.actions.data() ? std::to_string(scene.step) : "", digits);
      const auto columns = columns_of(model, action, scene.step);
      for (std::size_t i = 0; i < widths.size(); ++i) text += padded(columns[i], widths[i]);
      text += effects_text(model, action);
      text.erase(text.find_last_not_of(' ') + 1) += '\n';
    }
  }
  return text;
}

std::string state_text(const Model& model, const Story& story) {
  return whereabouts_text(model, story) + values_text(story);
}

std::string story_text(const Model& model, const Story& story) {
  return scenes_text(model, story) + ending_text(model, story);
}

std::string story_in(const std::string& format, const Model& model, const Story& story,
                     const StoryFacts& facts) {
  if (format == "text") return story_text(model, story) + facts.ending + '\n';
  if (format == "json") return story_json(model, story, facts);
  if (auto cut = format == "svg" ? lsc::cut_svg(model, story) : std::nullopt) return std::move(*cut);
  const Chart chart = chart_of(model, story, facts.ending);
  return format == "svg"        ? chart_svg(chart)
         : format == "plantuml" ? chart_plantuml(chart)
                                : chart_text(chart);
}

}  // namespace trawl
