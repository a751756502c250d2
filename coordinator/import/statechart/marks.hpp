#pragma once

#include <set>
#include <string>
#include <vector>

#include "common/model/model.hpp"

/// What the reports need to know of a model that was made from statecharts.
namespace trawl::statechart {

/// The key of `Model::summary` that counts the running charts.
inline constexpr const char* charts_key = "charts";

inline bool is_statechart(const Model& model) { return model.summary.contains(charts_key); }

/// The clock of a timer comes right after the flag that says whether it runs, and is zero if it does not.
inline bool is_timer_clock(const Variable& variable) {
  return variable.role == Role::clock && variable.name.starts_with("clock(");
}

inline constexpr std::string_view free_choice_prefix = "free choice: [";

/// What a trace prints where an opaque condition is chosen.
inline std::string free_choice_format(const std::string& condition, bool holds) {
  return std::string(free_choice_prefix) + condition + (holds ? "] is true\n" : "] is false\n");
}

/// An event that never occurs and is called so says what the model takes for granted.
inline constexpr std::string_view assumption_prefix = "assumed: ";

inline std::vector<std::string> assumptions_of(const Model& model) {
  std::vector<std::string> assumptions;
  for (const Event& event : model.events) {
    if (is_statechart(model) && event.kind == EventKind::print && event.name.starts_with(assumption_prefix))
      assumptions.push_back(event.name.substr(assumption_prefix.size()));
  }
  return assumptions;
}

/// The opaque conditions.
inline std::vector<std::string> free_choices_of(const Model& model) {
  std::set<std::string> conditions;
  for (const Event& event : model.events) {
    if (!is_statechart(model) || !event.name.starts_with(free_choice_prefix)) continue;
    std::string text;
    for (std::size_t i = free_choice_prefix.size(); i < event.name.rfind(']');
         i += event.name[i] == '%' ? 2 : 1)
      text += event.name[i];
    conditions.insert(text);
  }
  return {conditions.begin(), conditions.end()};
}

}  // namespace trawl::statechart
