#pragma once

#include "coordinator/import/lsc/inputs.hpp"
#include "coordinator/import/lsc/play_out.hpp"
#include "worker/trace/paths.hpp"

namespace trawl::lsc {

/// The play-out of charts under given inputs, as a model: a path that ends without a finding is legal.
struct Script {
  Model model;
  Zones zones;
  std::map<EventId, PlayOut::Meaning> meanings;
  /// What the unknowns that these variables take are called; those of the time are numbered.
  std::map<VarId, std::string> unknowns;
  VarId time = none<VarId>;
  /// Holds within a super-step.
  ExprId busy = none<ExprId>;
};

struct Played {
  Script script;
  Paths paths;
};

/// With `open_ended`, more inputs may follow, so a path may end at a hot cut. Throws InputError.
Played play(const Sources& sources, const Charts& charts, const Inputs& inputs, const PathLimits& limits,
            bool open_ended = false);

}  // namespace trawl::lsc
