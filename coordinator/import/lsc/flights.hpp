#pragma once

#include "coordinator/import/lsc/stage.hpp"

namespace trawl::lsc {

/// The sends of one message that have not been received: a record for each zone, or each pair of zones.
class Flights {
 public:
  Flights(const Stage& stage, std::size_t message);

  /// Whether a copy can end between a hot send of the message and its receive. Otherwise the cuts tell what
  /// is in flight, as long as inputs are whole messages.
  static bool can_be_abandoned(const Charts& charts, std::size_t message);

  /// These take the event in the registers.
  StmtId send(bool hot);
  /// Hot messages go first. `missing` runs for each zone that has nothing in flight.
  StmtId receive(StmtId missing);
  ExprId some_hot() { return slots_.some(hot_); }

 private:
  StmtId for_each_zone(StmtId body);

  Builder& b_;
  const Stage::Registers& registers_;
  Slots slots_;
  VarId hot_;
  std::vector<VarId> sets_;
  std::vector<VarId> arguments_;
  /// For each dimension, the zones that a loop has yet to finish; it is at the first of them.
  std::vector<VarId> rests_;
};

}  // namespace trawl::lsc
