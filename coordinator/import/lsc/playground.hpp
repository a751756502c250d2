#pragma once

#include "coordinator/import/lsc/zones.hpp"

namespace trawl::lsc {

/// Play-out under the inputs that `check` tries. Unlike there, each violation is just an `assertion` fault,
/// and the charts may rest at a hot cut.
struct Playground {
  Model model;
  Zones zones;
  /// Its inputs bring unknowns or time.
  bool symbolic = false;
  /// Holds within a super-step.
  ExprId busy = none<ExprId>;
  /// The inputs may end here.
  ExprId legal = none<ExprId>;
  /// The model gives up here.
  ExprId crowded = none<ExprId>;
};

/// `outgrown` is as in `ImportOptions`. Throws InputError.
Playground playground_of(const Sources& sources, const Charts& charts, std::vector<std::uint32_t> outgrown);

}  // namespace trawl::lsc
