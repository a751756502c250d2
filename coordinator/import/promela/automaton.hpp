#pragma once

#include "coordinator/import/promela/channel_flow.hpp"
#include "coordinator/import/promela/flow_graph.hpp"

namespace trawl::promela {

enum class StepId : std::uint32_t {};

/// One statement, from the first point that offers it to the point after it. Both are 0 if none does.
struct Step {
  /// `none` for a step that only moves on.
  StatementId statement = none<StatementId>;
  bool dies = false;
  /// An `else`: it can run only if no step before it can.
  bool yields = false;
  /// The process keeps its turn.
  bool goes_on = false;
  /// Of the steps of one d_step, only the first that can run does.
  VertexId d_step = none<VertexId>;
  std::uint32_t source = 0;
  std::uint32_t target = 0;
  Position position;
};

/// A control point.
struct Point {
  /// The first tier in which a step can run wins. Escapes come first, and the point's own steps last.
  std::vector<std::vector<StepId>> tiers;
  Marks marks;
  bool is_end = false;
  bool in_d_step = false;
  /// It is reached within a turn and in another way too, so its code is worth sharing.
  bool shared = false;
  std::uint32_t number = 0;
  std::string label;
  Position position;

  [[nodiscard]] std::vector<StepId> steps() const;
};

/// The reachable control points of a body, and its steps.
struct Automaton {
  /// Point 0 is "not running". Then come those where a process can rest, then those inside a turn.
  std::vector<Point> points;
  std::uint32_t resting = 0;  ///< With point 0.
  std::uint32_t entry = 0;
  Table<StepId, Step> steps;
  std::map<LabelId, std::uint32_t> labels;

  [[nodiscard]] bool can_end() const;
};

/// Whether a process can tell where processes are. They then have a location at each statement of an atomic.
bool watches_locations(const Program& program);

Table<ProcessId, Automaton> automata(const Program& program, const ChannelFlow& flow, const Sources& sources);

}  // namespace trawl::promela
