#pragma once

#include "common/model/builder.hpp"
#include "coordinator/import/lsc/charts.hpp"

namespace trawl::lsc {

/// Decides whether an input leaves the charts a legal way on. A violation in a super-step does not settle
/// that, since play-out could have chosen otherwise. So an input is first taken to have no violating choice
/// at all, which costs nothing. If the search meets one, the model is imported again, and the input is risky:
///
/// - Without unknowns, its super-step remembers where it began, and a violation leads back there. A violation
///   from which no rest can be reached is then a fault of the charts. The graph analysis finds those.
/// - With unknowns, the answer may differ from value to value, which nodes do not tell. Its super-step is one
///   step, with the legal ways as outcomes. The values that have none go on event by event to a violation.
class Consistency {
 public:
  /// Uses one key of `outgrown` for each message, from `first_key` on.
  Consistency(Builder& builder, const Charts& charts, const std::vector<std::uint32_t>& outgrown,
              std::uint32_t first_key, bool symbolic);

  /// Other properties pass over violations; they follow the legal paths only.
  StmtId init();
  /// As `Setup::violate`.
  StmtId violate(Position position, const std::string& message);

  /// The parts of play-out.
  struct Play {
    ExprId busy;
    StmtId event;
    StmtId demand_rest;
    /// Each input, by its message.
    std::map<std::size_t, StmtId> inputs;
    /// The variables that hold the state of play-out.
    std::vector<VarId> state;
    /// Where the model gives up.
    ExprId open;
  };
  /// The model's step.
  StmtId step(const Play& play);

 private:
  VarId add_flag(const std::string& name);
  /// Sets `save_`, and returns the way back.
  StmtId add_return(const Play& play);

  Builder& b_;
  const Charts& charts_;
  bool symbolic_;
  std::set<std::size_t> risky_;
  VarId judging_;
  /// One more than the input whose super-step is under way, or 0.
  VarId cause_;
  /// Without unknowns, a violation has just happened; with them, one is sure to.
  VarId lost_;
  std::map<std::int64_t, StmtId> escalations_;
  StmtId save_;
  StmtId forget_;
};

}  // namespace trawl::lsc
