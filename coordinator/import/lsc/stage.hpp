#pragma once

#include <functional>

#include "coordinator/import/lsc/lower_expression.hpp"
#include "coordinator/import/lsc/slots.hpp"
#include "coordinator/import/lsc/zones.hpp"

namespace trawl::lsc {

/// What the user of live copies decides.
struct Setup {
  /// Runs when a chart is violated, after its cut has been noted. It must not go on.
  std::function<StmtId(Position, const std::string& message)> violate;
  /// As `ImportOptions::outgrown`. The keys used are the `keys_of(charts)` from `first_key` on.
  std::vector<std::uint32_t> outgrown;
  std::uint32_t first_key = 0;

  /// Sets of instances that events will name, beyond those in the charts.
  std::vector<Instances> sets;
  /// No copy stands for more than one zone, so that instances never move in lockstep.
  bool separate = false;
  /// The most live copies of a chart; with `separate`, for each combination of zones.
  std::uint32_t most_copies = 1000;
  /// Runs when there would be more, and must not go on. If it is `none`, the charts are refused then.
  StmtId crowded = none<StmtId>;
  /// Copies are also ordered by their variables, which never hold unknowns.
  bool concrete = false;

  /// The main charts send their own messages, and may wait for a hot timing condition to come true.
  bool plays = false;
  /// A hot timing condition is violated only if no choice of times satisfies it.
  bool picks_times = false;
  /// For each chart, whether an event may start a copy of it; empty if all may.
  std::vector<ExprId> watched;
  /// By their places in `Charts::variables`: those that the model has already, and gives their first values.
  std::map<std::size_t, VarId> globals;
  /// The machine of each party, for traces; may be empty.
  std::vector<MachineId> machines;
};

/// One for the copies of each chart, one for the spread of each chart's indices, and one for each message.
inline std::uint32_t keys_of(const Charts& charts) {
  return static_cast<std::uint32_t>(2 * charts.charts.size() + charts.messages.size());
}

/// What all the copies in a model share.
struct Stage {
  Stage(Builder& builder, const Charts& all, Setup choices);

  /// A bag that grows each time that `key` is outgrown, up to `most` records.
  [[nodiscard]] Slots slots(const std::string& name, std::size_t key, std::uint32_t most,
                            Position position) const;
  /// A fault that asks for a new import, in which `key` is among `Setup::outgrown`.
  [[nodiscard]] StmtId outgrow(std::size_t key) const;
  [[nodiscard]] std::size_t times_outgrown(std::size_t key) const;
  /// Lets any time pass.
  [[nodiscard]] StmtId tick() const;
  /// Of an expression that belongs to no chart.
  [[nodiscard]] ExprId value(const Expression& expression) const;
  [[nodiscard]] ExprId within(ExprId value, const Type& type) const;
  [[nodiscard]] EnumId enumeration(const Type& type) const;

  /// The event that is being performed: its instance sets and its arguments.
  struct Registers {
    std::vector<VarId> sets;
    std::vector<VarId> arguments;
  };

  Builder& b;
  const Charts& charts;
  Setup setup;
  Zones zones;
  std::vector<EnumId> enumerations;
  std::vector<VarId> globals;
  /// The time of the latest event, and of the one before; `none` if no chart reads it.
  VarId now = none<VarId>;
  VarId earlier = none<VarId>;
  /// For each message.
  std::vector<Registers> registers;
};

}  // namespace trawl::lsc
