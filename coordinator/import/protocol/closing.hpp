#pragma once

#include "coordinator/import/protocol/architecture.hpp"

namespace trawl::protocol {

struct Round {
  enum class Kind : std::uint8_t {
    full,
    shrunk,
    assumed,
    /// Full, with unknowns for all numbers, and `Agenda::sought` for each transition and branch.
    paths,
  };
  Kind kind = Kind::full;
  /// Of a shrunk round: this alternative alone.
  std::optional<std::uint64_t> alternative;
};

/// Whether a closed model checks this property of its implementation: an invariant, or `[] condition`.
bool is_checked(const Model& implementation, const Property& property);

/// Closes `model`, the implementation of `component`, with an environment, and makes it report what breaks
/// the frame. Throws InputError.
void close(Model& model, const Component& component, const Round& round);

}  // namespace trawl::protocol
