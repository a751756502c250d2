#pragma once

#include <vector>

#include "common/model/builder.hpp"
#include "common/model/graph.hpp"
#include "common/reduce/slots.hpp"

namespace trawl {

/// Which statements the machines can still reach from each of their locations. A `go` leads on to the moves
/// of its destination, so a machine's future holds that of each process it starts or hands a message to.
class Futures {
 public:
  /// Up to 64 questions are answered together, one for each bit.
  using Mask = std::uint64_t;
  struct Source {
    StmtId stmt;
    Mask questions;
  };
  /// A condition under which no machine can reach the sources of one question.
  struct Answer {
    ExprId out_of_reach;
    /// How many locations it rules out.
    std::size_t doubt = 0;
  };

  Futures(Builder& builder, const Slots& slots);

  /// The statements that the moves of machines can run.
  [[nodiscard]] const std::vector<StmtId>& statements() const { return statements_; }

  /// Answers `count` questions for the runs on which `resting` stays where it is. What lies under a choice by
  /// its location is out of reach then; the caller must ask about that choice itself. An answer is false if
  /// it could seldom hold, or once the work is out of proportion to the model.
  std::vector<Answer> ask(MachineId resting, const std::vector<Source>& sources, std::size_t count);

  /// True only if no other machine can reach `stmt` while `resting` stays where it is.
  [[nodiscard]] bool known_out_of_reach(MachineId resting, StmtId stmt) const {
    return resting == resting_ && !rivalled_.empty() && !rivalled_[index_of(stmt)];
  }

 private:
  struct Edge {
    std::uint32_t from;
    /// It is taken only by a machine that moves, or stands at a certain location.
    MachineId needs;
  };
  struct Place {
    MachineId machine;
    std::uint32_t location;
  };
  void find_possible_locations(const Slots& slots, const Graph& graph);
  void focus(MachineId resting);
  std::vector<MachineId> spread(MachineId resting, const std::vector<Source>& sources);
  [[nodiscard]] Mask reached_from(MachineId machine, std::uint32_t location) const;
  ExprId at_none_of(MachineId machine, const std::vector<std::uint32_t>& locations);

  Builder* builder_;
  std::vector<StmtId> statements_;
  std::vector<std::vector<Edge>> edges_into_;
  std::vector<std::vector<Place>> places_;  ///< By statement: the locations whose moves it is.
  Graph possible_;                          ///< By machine: the locations at which it may ever be.
  std::vector<Mask> reached_;
  std::vector<std::uint32_t> touched_;
  std::int64_t budget_;
  /// The machine that rested last, and the budget when it began to.
  MachineId resting_ = none<MachineId>;
  std::int64_t budget_at_rest_ = 0;
  /// By statement: whether the others can reach it while that one rests. Empty until that is worth knowing.
  std::vector<bool> rivalled_;
};

}  // namespace trawl
