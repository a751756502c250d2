#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "worker/conformance/observation.hpp"

namespace trawl::conformance {

struct WatchedModel;

struct Rules {
  /// How far the time of each event may be from the one that the log gives, counted from the start.
  mpq_class tolerance;
  /// Nothing more came after the log's end, however long one waited.
  bool complete = false;
  /// How many states are kept between two events.
  std::uint32_t most_states = 0;
  /// How often that may be too few before the log is given up.
  std::uint64_t most_overflows = UINT64_MAX;
  /// Whether remainders and products of unknowns with few values are followed value by value.
  bool splits = true;
  Deadline deadline = Deadline::max();
};

/// An event that the model could have had next. Its time is called `delta`, and its values `v1`, `v2`.
struct Prospect {
  EventId event;
  /// `delta` or an expression; empty if no time passes in the model.
  std::string delay;
  std::vector<std::string> values;
  std::vector<std::string> conditions;

  auto operator<=>(const Prospect&) const = default;
};

/// How far the model can follow a log.
struct Judgement {
  enum class Kind : std::uint8_t {
    accepted,
    accepted_within_step,  ///< The log ends between two events of one step.
    unexpected_output,
    wrong_values,
    early_output,
    late_output,
    forbidden_silence,  ///< Before an input, or at the end.
    missing_output,     ///< At the end of a complete log.
    unexpected_input,
    given_up,
  };
  Kind kind = Kind::accepted;
  /// How many events were accepted.
  std::uint64_t events = 0;
  /// The first observation that was not, or the end.
  Observation at;
  std::set<Prospect> allowed;
  bool more_allowed = false;

  /// If not empty, why the model may accept more than was found.
  std::string doubt;
  /// What might remove the doubt: more states, no splits, or more room at these `outgrown` sites.
  bool too_many_states = false;
  bool has_cases = false;
  std::set<std::uint32_t> outgrown;
};

/// Follows logs through a model, keeping only the states that it may be in now. For one thread.
class LogFollower {
 public:
  explicit LogFollower(const WatchedModel& watched);
  ~LogFollower();

  /// Reads no further than it needs.
  Judgement follow(ObservationSource& log, const Rules& rules);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace trawl::conformance
