#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/model/ids.hpp"

namespace trawl {

/// One step of an execution.
struct Move {
  /// The transitions of the system, in order. Those of claims follow from them and `choice`.
  std::vector<TransitionId> fired;
  /// Which of the outcomes it is that fire these transitions and allow these inputs.
  std::uint32_t choice = 0;
  /// A constant for each unknown that the step makes: "true", "-15/2", or a text as it is.
  std::vector<std::string> inputs;
};

/// What an execution is to show.
struct Target {
  enum class Kind : std::uint8_t {
    nothing,
    site,       ///< The last move reports one of `sites`; a deadlock or an endless step comes after it.
    cycle,      ///< The moves from `Trace::cycle_start` on pass an accepting state, and can repeat for ever.
    condition,  ///< The last state satisfies `predicate`.
  };
  Kind kind = Kind::nothing;
  std::vector<SiteId> sites;
  PredicateId predicate = none<PredicateId>;
};

struct Trace {
  /// The first is the model's initialisation.
  std::vector<Move> moves;
  Target target;
  std::size_t cycle_start = 0;

  [[nodiscard]] bool is_lasso() const { return target.kind == Target::Kind::cycle; }
  [[nodiscard]] std::size_t steps() const { return moves.empty() ? 0 : moves.size() - 1; }
};

}  // namespace trawl
