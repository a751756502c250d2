#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/model/model.hpp"
#include "worker/trace/trace.hpp"

namespace trawl {

class Executor;
struct Context;
struct Outcome;

/// A cell and its value, both as the author would write them.
struct Binding {
  std::string name;
  std::string value;
};

/// An input, output, send or receive.
struct Signal {
  EventId event;
  /// The number of the queue or link of a send or receive.
  std::string link;
  std::vector<std::string> values;
};

/// What one transition did.
struct Action {
  /// `none` if its step fired nothing.
  TransitionId transition = none<TransitionId>;
  std::vector<Binding> changes;
  std::vector<Signal> signals;
  std::string printed;
  std::vector<SiteId> findings;
};

struct Scene {
  /// 0 for initialisation.
  std::size_t step = 0;
  std::vector<Action> actions;
  /// How many actions are missing from the middle of `actions`.
  std::size_t left_out = 0;
};

struct Whereabouts {
  MachineId machine;
  std::uint32_t location;
};

/// A trace in the author's terms. Its ids are those of the model that it was told from.
struct Story {
  /// By step, with gaps where steps were left out.
  std::vector<Scene> scenes;
  std::size_t steps = 0;
  /// The first step of the cycle, and the cells that do not return to their values in one round of it.
  std::optional<std::size_t> cycle_start;
  std::vector<std::string> drifting;
  /// The site that the trace shows, or `none`; and if that is `endless_step`, the loop.
  SiteId site = none<SiteId>;
  RoutineId endless = none<RoutineId>;
  /// Of the last state. Cells that are zero are left out, and so are machines that do not run.
  std::vector<Binding> values;
  std::vector<Whereabouts> machines;
};

/// Adds a clock that is never reset, which changes no move of a trace. `none` if no time passes in the model.
VarId add_stopwatch(Model& model);

/// Executes an exact trace. Only steps within `margin` of its ends or of its cycle's start get a scene,
/// and a long scene keeps only that many actions.
Story tell(const Model& model, const Trace& trace, std::size_t margin = SIZE_MAX);

Scene describe(Executor& executor, std::size_t step, const Context& before, const Outcome& outcome);
std::vector<Binding> nonzero_values(Executor& executor, const Context& context);
std::vector<Whereabouts> running_machines(Executor& executor, const Context& context);

/// The names of the active states that hold no other; in a model that draws none, "machine@location".
std::vector<std::string> configuration(Executor& executor, const Context& context);

}  // namespace trawl
