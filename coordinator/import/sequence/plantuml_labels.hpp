#pragma once

#include "coordinator/import/sequence/diagram.hpp"

namespace trawl::sequence {

/// The least and most rounds that the label of a loop gives. Prose allows any number.
std::pair<std::uint64_t, std::uint64_t> rounds_in(std::string_view label);

/// Gathers the time constraints of a PlantUML diagram. They are read at its end, when all anchors are known.
class TimedLabels {
 public:
  void anchor(const std::string& name, Index message) { anchors_[name] = message; }
  /// `{first} <-> {last} : TEXT`. False if the line is not of that form.
  bool read_duration(std::string_view line, Position position);
  /// These two take a constraint in braces off the end of a message's or a fragment's label.
  std::string without_constraint(std::string label, Index message, Position position);
  std::string without_constraint(std::string label, Item& fragment, Diagram& diagram);

  void add_timings(Diagram& diagram, const Sources& sources) const;

 private:
  struct Text {
    std::string text;
    Position position;
    /// What it is written on: a message, two anchors, or the marks of a fragment.
    Index message = absent;
    std::string first;
    std::string last;
    Span marks;
  };
  [[nodiscard]] std::optional<Span> instant_named(const Diagram& diagram, const std::string& name) const;

  std::map<std::string, Index> anchors_;
  std::vector<Text> texts_;
};

}  // namespace trawl::sequence
