#pragma once

#include <functional>

#include "coordinator/import/sequence/diagram.hpp"

namespace trawl::sequence {

/// What a constraint's text may speak of.
struct TimingScope {
  /// An instant is a span without `from`.
  std::function<std::optional<Span>(const std::string& name)> named;
  /// What a bare interval or comparison limits. `to` is absent if there is no such thing.
  Span subject;
  /// What follows `at` and `every` limits this.
  Index instant = absent;
};

struct ReadTimings {
  std::vector<Timing> timings;
  /// If not empty, why the text is no constraint.
  std::string fault;
};

/// Whether `text`, which stood in braces, was probably meant as a constraint, be it readable or not.
bool resembles_timing(std::string_view text);

/// Reads UML's intervals, such as `{0..5ms}`, and the time expressions of MARTE's VSL, such as
/// `t2[i] - t1[i] < (5, ms)`. A number without a unit is in milliseconds.
ReadTimings read_timings(std::string_view text, const TimingScope& scope, Position position);

}  // namespace trawl::sequence
