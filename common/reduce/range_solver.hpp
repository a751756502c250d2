#pragma once

#include <deque>
#include <unordered_map>

#include "common/reduce/facts.hpp"

namespace trawl {

/// Finds intervals for all slots by running statements on intervals until nothing grows.
///
/// Between steps it knows one interval for each slot, and for a slot with a home one more for each location
/// of that machine. That carries `i < 5` from the step that tests it to the step that does `i++`. Moves,
/// routines and large shared statements are units with one set of facts before and after; a unit runs again
/// when something that it looked at has grown.
class RangeSolver final : public Intervals {
 public:
  /// Slots that are `pinned` take any declared value. `homes` may be empty.
  RangeSolver(const Model& model, Slots& slots, const std::vector<bool>& pinned,
              const std::vector<MachineId>& homes);

  /// Starts from the context in which all is zero.
  void start_from_zero();
  /// Starts from the outcomes of what `earlier` solved.
  void start_after(RangeSolver& earlier);
  /// Each of `roots` may run as a step at any time.
  void solve(const std::vector<StmtId>& roots);

  /// By variable: all that was ever assigned.
  [[nodiscard]] const std::vector<Range>& assigned() const { return assigned_; }

 private:
  using Readers = std::vector<std::uint32_t>;
  struct Growing {
    Range range = no_values;
    std::uint8_t growths = 0;
  };
  struct Place {
    bool reached = false;
    std::vector<Growing> values;  ///< Of the machine's slots, in the order of `lodgers_`.
    Readers readers;
  };
  struct Unit {
    StmtId body;
    MachineId machine = none<MachineId>;  ///< Set for the moves of `location`.
    std::uint32_t location = 0;
    bool root = false;
    bool queued = false;
    Facts before = Facts::unreached();
    Facts after = Facts::unreached();
    std::uint8_t growths_before = 0;
    std::uint8_t growths_after = 0;
    std::vector<Slot> writes;
    Readers readers;
  };

  Range recorded(Slot slot, const Facts& facts) override;
  void find_thresholds();
  void find_units();
  [[nodiscard]] Range widened(Slot slot, Range old, Range range, int growths) const;
  bool grow(Slot slot, Growing& value, Range range);
  bool grow(Facts& known, std::uint8_t& growths, const Facts& facts);
  void watch(Readers& readers) const;
  void wake(Readers& readers);
  void enqueue(std::uint32_t unit);

  void run_unit(std::uint32_t id);
  void enter(std::uint32_t id, Facts& facts);
  std::uint32_t unit_of(StmtId body);
  void visit(StmtId id, Facts& facts);
  void execute(const Stmt& stmt, Facts& facts);
  void alternatives(const Stmt& stmt, Facts& facts);
  void run_machine(MachineId machine, Facts& facts);
  void store(Span span, Range range, Facts& facts);
  void go(MachineId machine, std::uint32_t location, Facts& facts);
  void record(Slot slot, std::uint32_t location, Range range);
  void record_pending(MachineId only, Facts& facts);
  void finish(Facts& facts);

  std::vector<bool> pinned_;
  std::vector<MachineId> homes_;
  std::vector<std::uint32_t> ranks_;  ///< Of each slot among the lodgers of its home.
  std::vector<std::vector<Slot>> lodgers_;
  std::vector<std::vector<Place>> places_;
  std::vector<Growing> anywhere_;
  std::vector<Readers> readers_;
  std::vector<std::vector<std::int64_t>> thresholds_;
  std::vector<Range> assigned_;
  Facts outcomes_ = Facts::unreached();

  std::deque<Unit> units_;
  std::vector<std::uint32_t> first_moves_;  ///< The unit of location 0, by machine.
  std::unordered_map<StmtId, std::uint32_t> unit_ids_;
  std::vector<bool> is_unit_;
  std::deque<std::uint32_t> queue_;
  std::deque<std::uint32_t> waiting_roots_;
  std::uint32_t current_ = none_running;
  std::vector<Slot> written_;
  int depth_ = 0;
  static constexpr std::uint32_t none_running = UINT32_MAX;
};

}  // namespace trawl
