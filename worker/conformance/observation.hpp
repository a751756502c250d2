#pragma once

#include <gmpxx.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "common/model/ids.hpp"

namespace trawl::conformance {

using Deadline = std::chrono::steady_clock::time_point;

/// That many seconds from now; never, for 0.
inline Deadline deadline_in(double seconds) {
  constexpr double for_ever = 1e9;
  if (seconds <= 0 || seconds > for_ever) return Deadline::max();
  return Deadline::clock::now() +
         std::chrono::ceil<Deadline::duration>(std::chrono::duration<double>(seconds));
}

/// A recorded value. Booleans and enumerations are numbers.
struct Datum {
  enum class Kind : std::uint8_t { unrecorded, number, text };
  Kind kind = Kind::unrecorded;
  mpq_class number;
  std::string text;

  bool operator==(const Datum&) const = default;
};

/// One event of a log, or its end.
struct Observation {
  /// Since the event before.
  mpq_class delay;
  /// Those of the model's events that it may be; none at the end.
  std::vector<EventId> events;
  std::vector<Datum> values;
  /// At the end: where the last time was given.
  std::uint64_t line = 0;
  /// As written, for messages.
  std::string text;

  [[nodiscard]] bool is_end() const { return events.empty(); }
};

class ObservationSource {
 public:
  virtual ~ObservationSource() = default;

  /// Overwrites all of `observation`. It is not called again after the end.
  virtual void next(Observation& observation) = 0;
};

}  // namespace trawl::conformance
