#pragma once

#include <optional>
#include <vector>

#include "common/model/builder.hpp"
#include "common/reduce/slots.hpp"

namespace trawl {

/// An `append` or a `take`. Its expressions may fault where it is not reached.
struct QueueUse {
  StmtKind kind = StmtKind::append;
  ExprId number = none<ExprId>;
  ExprId ready = none<ExprId>;
  /// It is not reached where this is false.
  ExprId guard = none<ExprId>;
  /// The slots of queues that it touches.
  std::vector<Span> cells;
};

/// A slot that only rises, or only falls.
struct Drift {
  Slot slot = 0;
  bool rises = true;
  bool operator==(const Drift&) const = default;
};

/// The drift of an assignment such as `i = i + 1`.
std::optional<Drift> drift_of(const Model& model, Slots& slots, const Stmt& stmt);

/// All that the moves of one location can do.
struct Footprint {
  MachineId machine = none<MachineId>;
  std::uint32_t location = 0;
  std::vector<std::uint32_t> targets;
  /// Without scratch cells, the machine's own location, stores that nothing reads, and the cells of `queues`.
  std::vector<Span> reads;
  std::vector<Span> writes;
  /// The assignments behind `writes`.
  std::vector<StmtId> stores;
  /// Operations whose number and readiness are the same before the step as when they run.
  std::vector<QueueUse> queues;
  std::vector<Span> scratch_reads;

  /// A fault, or a loop that may not end.
  bool may_fault = false;
  bool passes_accepting = false;
  bool always_takes = false;
  /// A drift that every outcome has.
  std::optional<Drift> drift;
  /// No state gives more outcomes, unless this is `max_outcomes`.
  std::uint32_t outcomes = 1;
  static constexpr std::uint32_t max_outcomes = 1 << 15;
};

/// Empty if the moves are too large to study, move another machine, or are not plain steps on known values.
std::optional<Footprint> footprint_of(Builder& builder, Slots& slots, const std::vector<bool>& dead_stores,
                                      MachineId machine, std::uint32_t location);

}  // namespace trawl
