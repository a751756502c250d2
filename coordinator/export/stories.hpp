#pragma once

#include "coordinator/run/trace_record.hpp"
#include "worker/trace/story.hpp"

namespace trawl {

/// The formats of `story_in`, as an option's placeholder.
inline constexpr const char* story_formats = "text|json|msc|svg|plantuml";

/// The steps that a terminal shows of each end of a long trace.
inline constexpr std::size_t terminal_margin = 20;

/// What a command knows of a story beyond its steps.
struct StoryFacts {
  TargetName target;
  /// One sentence on how it ended.
  std::string ending;
  /// Of a replay.
  std::optional<bool> reproduced;
  std::vector<std::string> changed;
  /// Of a simulation.
  std::optional<std::vector<std::vector<std::string>>> configurations;
};

std::string story_in(const std::string& format, const Model& model, const Story& story,
                     const StoryFacts& facts);

/// A table of steps, then the place of the violation or where each machine waits.
std::string story_text(const Model& model, const Story& story);
std::string story_json(const Model& model, const Story& story, const StoryFacts& facts);

/// Parts of the text.
std::string scenes_text(const Model& model, const Story& story);
std::string state_text(const Model& model, const Story& story);
std::string target_text(const TargetName& target);
std::string machine_name(const Model& model, const Action& action);
std::string label_text(const Model& model, const Action& action);
/// "ch!req,3", without the mark if `marked` is off: "ch(req,3)".
std::string signal_text(const Model& model, const Signal& signal, bool marked);

}  // namespace trawl
