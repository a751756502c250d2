#pragma once

#include <string>
#include <vector>

#include "common/term/value.hpp"
#include "coordinator/testing/interface.hpp"

namespace trawl::testing {

struct TimedEvent {
  /// Since the event before, or since the start: an integer or a fraction such as "5/2".
  std::string delay = "0";
  PortId port = none<PortId>;
  /// One for each field, as `log_value` spells it.
  std::vector<std::string> values;
};

/// What an observer sees of one execution. Time starts at 0 with the model's initialisation.
struct TimedTrace {
  std::vector<TimedEvent> events;
  /// How long nothing happens after the last event.
  std::string silence = "0";
};

/// A constant as logs spell it: `-15/2`, `true`, an enumeration's name, or a text as a JSON string.
std::string log_value(const Field& field, Value constant);

/// `input Port(1, true)`, or `output Port` if there are no values.
std::string log_line(const Port& port, const std::vector<std::string>& values);

/// The trace in DIVERSITY's offline format, after a comment for each of `remarks`.
std::string to_log(const Interface& interface, const TimedTrace& trace,
                   const std::vector<std::string>& remarks = {});

}  // namespace trawl::testing
