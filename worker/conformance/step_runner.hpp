#pragma once

#include <gmpxx.h>

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "worker/conformance/observation.hpp"
#include "worker/conformance/step_events.hpp"
#include "worker/eval/engine.hpp"

namespace trawl::conformance {

/// Why some states that the model may be in were not followed. With any doubt, nothing is known to fail.
struct Doubts {
  /// The first cause; empty if there is none.
  std::string cause;
  bool too_many_states = false;
  /// Some state was split into cases, which may be why there were too many.
  bool has_cases = false;
  /// How often a step has met a place where the model stops short of what it stands for.
  std::uint64_t gaps = 0;
  /// The keys of the `outgrown` sites that were reached.
  std::set<std::uint32_t> outgrown;

  void note(std::string_view what) {
    if (cause.empty()) cause = what;
  }
};

struct OutOfTime {};

/// Runs the steps of a watched model from packed states, for one thread. Values last until the next `expand`
/// or `covers`.
class StepRunner final : OutcomeSink {
 public:
  explicit StepRunner(const WatchedModel& watched);

  Doubts doubts;

  [[nodiscard]] const WatchedModel& watched() const { return watched_; }
  [[nodiscard]] bool timed() const { return watched_.stopwatch != none<VarId>; }
  [[nodiscard]] const CellMap& cells() const { return engine_.map; }
  Terms& terms() { return engine_.terms; }
  Solver& solver() { return engine_.solver; }
  /// Knows of no clock, so it projects any row of values exactly.
  Solver& plain_solver() { return plain_solver_; }

  /// Calls `visit` for each outcome of the step from `state`, or of initialisation if that is null. The
  /// stopwatch of the latter starts at `origin`.
  /// Given the `next` event of a log, outcomes whose events cannot start with it may be left out.
  /// Throws OutOfTime.
  void expand(const Word* state, const std::function<void()>& visit, const Observation* next = nullptr);
  mpq_class origin;
  Deadline deadline = Deadline::max();

  /// Whether some values of the state just expanded meet none of `guards`.
  Answer can_avoid(std::span<const Value> guards);

  // About the outcome being visited.
  [[nodiscard]] const StepEvents& events() const { return events_; }
  [[nodiscard]] bool initialises() const { return !from_state_; }
  [[nodiscard]] bool faulted() const { return faulted_; }
  [[nodiscard]] Value stopwatch() const { return timed() ? engine_.store.cells[stopwatch_cell_] : Value(); }
  [[nodiscard]] const std::vector<Value>& path() const { return engine_.store.path; }
  /// What the step asks of the state and of its own unknowns.
  Value guard();
  /// Nothing happened, but that time may have passed.
  bool only_waits();
  /// Likewise, and the state before it can do all that the state after it can.
  bool is_needless() { return skips_waits_ && only_waits(); }
  /// Whether it is possible with `condition`. If the solver cannot tell, that is false and a doubt.
  bool allows(Value condition);
  /// Its state under `condition`, with `elapsed` taken off the stopwatch. Null if that is not possible, or
  /// if the step faulted, which is a doubt.
  Context* settle(Value condition, Value elapsed);

  /// The cases of what `settle` gave, by `cases_of`, without those that are impossible.
  std::optional<std::vector<Context>> split(const Context& state);

  /// Appends a word that tells whether the state is made of constants, and then the state. Clocks that
  /// nothing can tell apart are made one if some value is not known, or with `widen`.
  void pack(const Context& context, bool widen, WordBuffer& out);
  /// Reads the cells and the path of a state, and keeps all other values.
  void unpack(const Word* state, Context& context) { zone_codec_->unpack(state, context); }
  bool covers(const Word* cover, const Word* state) { return zone_codec_->covers(cover, state); }

  /// `datum` is recorded.
  Value value_of(const Datum& datum);

  /// Forgets the doubts.
  void begin_log();
  /// Adds the doubts that only counters show.
  void end_log();

 private:
  void outcome(PathEnd ending) override;
  void steer(const Observation& next, bool on);
  void put_in_constants(std::span<const Value> equations);
  bool is_satisfiable(std::span<const Value> formulas);
  void doubt_findings();
  void doubt_gaps();
  std::uint64_t open_questions() const;

  const WatchedModel& watched_;
  Engine engine_;
  Solver zone_solver_;
  Solver plain_solver_;
  std::unique_ptr<NodeCodec> zone_codec_;
  std::unique_ptr<NodeCodec> constant_codec_;  // The same layout; null if there is none such.
  StepEvents events_;
  std::uint32_t stopwatch_cell_;
  /// A state with more values has all the behaviour of one with fewer.
  bool monotone_;
  bool skips_waits_;
  bool has_gaps_;
  std::uint64_t open_before_ = 0;

  const std::function<void()>* visit_ = nullptr;
  std::exception_ptr thrown_;
  bool from_state_ = false;
  bool faulted_ = false;
  Mark start_{};
  std::uint32_t first_fresh_ = 0;
  Value start_time_;
  Context settled_;
  std::vector<Value> formulas_;
  std::vector<std::pair<Value, Value>> constants_;
};

}  // namespace trawl::conformance
