#pragma once

#include <optional>
#include <span>
#include <vector>

#include "common/term/terms.hpp"
#include "worker/solver/clock_bounds.hpp"
#include "worker/solver/differences.hpp"
#include "worker/solver/formulas.hpp"

namespace trawl {

/// Brings the clocks of a node to a widened zone, or to a union of such zones.
class ClockZones {
 public:
  /// The clocks, apart from the rest of a node. They are written with symbols of their own.
  struct Part {
    /// For each clock that is still read.
    std::vector<Value> values;
    std::vector<Value> path;
    /// Whether the path also says something about the data.
    bool mixed = false;
  };

  ClockZones(const Model& model, Terms& terms);

  /// Sets the clocks to 0 that are reset before they are read again. Those at 0 with both bounds are left
  /// out too, as widening would not move them, so idle timers cost nothing. False if no other is left.
  bool select_running(std::span<Value> cells);

  /// Takes the running clocks out of `cells` and `path`, and widens them. Changes nothing, and gives nothing,
  /// if they are tied to the data by more than connectives, or form no zone.
  std::optional<Part> take(std::span<Value> cells, std::vector<Value>& path);

  void put_back(const Part& part, std::span<Value> cells, std::vector<Value>& path) const;

  /// Gives each cell that holds a condition on clocks a symbol, and moves the condition into the path.
  void name_conditions(std::span<Value> cells, std::vector<Value>& path);

 private:
  struct Running {
    const ClockBounds::Entry* clock;
    Horizon horizon;
  };
  /// The clocks are in one of `zones` where the data satisfies `condition`.
  struct Case {
    Value condition;
    std::vector<Zone> zones;
  };

  std::vector<Value> timed_parts(std::span<const Value> cells, std::span<const Value> path);
  bool fit(std::span<const Value> timed);
  bool split(Value condition, std::vector<Value> formulas, SymbolSet& clock_symbols,
             std::vector<Case>& cases);
  [[nodiscard]] Zone widened(const Zone& over_symbols) const;
  Part write(const std::vector<Case>& cases, std::uint32_t first_symbol);
  void write_zone(const Zone& zone, std::span<const Value> points, std::vector<Value>& formulas);
  Value constant(std::int64_t units);

  Terms& terms_;
  ClockBounds bounds_;
  bool keep_deadlines_;

  // About the node at hand. Entry 0 of the last two is for the origin.
  std::vector<Running> running_;
  Differences differences_;
  bool whole_ = false;
  int cases_left_ = 0;
  std::vector<Differences::Distance> distances_;
  std::vector<ClockBound> limits_;
};

}  // namespace trawl
