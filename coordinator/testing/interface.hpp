#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/model/model.hpp"

namespace trawl::testing {

enum class PortId : std::uint32_t {};

/// As the system under test sees it.
enum class Direction : std::uint8_t { input, output };

/// "input" or "output".
const char* name_of(Direction direction);

/// One value of a message. Records and arrays are flattened.
struct Field {
  Sort sort = Sort::integer;
  /// The names of its values; empty unless it is an enumeration.
  std::map<std::int64_t, std::string> names;

  bool operator==(const Field&) const = default;
};

struct Port {
  /// Unique among the ports of its direction: `bare_name`, or `machine.bare_name` if that is not enough.
  std::string name;
  std::string bare_name;
  Direction direction = Direction::input;
  std::vector<Field> fields;
  std::vector<EventId> events;
};

/// What a model exchanges with its environment.
struct Interface {
  Table<PortId, Port> ports;
  /// For each event of the model; `none` unless it is an input or an output.
  Table<EventId, PortId> port_of;
  /// Whether time passes in the model. If not, delays mean nothing.
  bool timed = false;
};

/// It has the ports that some statement of `model` uses.
Interface interface_of(const Model& model);

}  // namespace trawl::testing
