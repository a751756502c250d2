#pragma once

#include <optional>
#include <set>
#include <vector>

#include "common/model/graph.hpp"
#include "common/model/model.hpp"

namespace trawl::xlia {

/// One way out of a location.
struct Way {
  StmtId body;
  std::uint32_t rank = 0;
  /// Empty if only the control variable tells, afterwards.
  std::optional<std::uint32_t> target;
};

/// A machine that can be written with states and transitions: only the step runs it, and only it moves
/// itself.
struct Drawing {
  MachineId machine;
  std::optional<std::uint32_t> start;
  /// For each location that it can be at.
  std::map<std::uint32_t, std::vector<Way>> ways;
  /// Its control variable is written too, because something reads it.
  bool keeps_control = false;
  std::set<std::uint32_t> finals;
};

/// What the export of a model needs to know about its statements. Vectors are indexed by statement.
struct Outline {
  explicit Outline(const Model& model);

  /// Those that `init` and `step` reach.
  std::vector<StmtId> statements;
  Graph parts;
  Components components;
  std::vector<std::uint32_t> uses;
  std::vector<bool> may_stop;
  /// It runs a drawn machine, which xLIA must see in the system's own block.
  std::vector<bool> stays_inline;
  std::vector<Drawing> drawings;
  bool symbolic = false;
  /// The model may rest where no final states can tell, so the text must end such paths itself.
  bool exits_at_rest = false;

  /// Set if each step lets time pass as a timed system does; then `step` is the rest of the step.
  VarId delay = none<VarId>;
  std::vector<StmtId> step;
};

}  // namespace trawl::xlia
