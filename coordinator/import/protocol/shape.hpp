#pragma once

#include "coordinator/import/protocol/automaton.hpp"

namespace trawl::protocol {

struct Shape;
using ShapePtr = std::shared_ptr<const Shape>;

/// A protocol cut into automata, under operators at which each event tells which operand moves. Following it
/// takes a variable for each operand of `|`, where one automaton would need their product.
struct Shape {
  /// Its kind is the operator, if there are parts.
  TermPtr term;
  std::vector<ShapePtr> parts;
  Automaton automaton;
  /// Holds every action that can extend a complete trace which is not empty.
  Actions more;
  /// Whatever extends a complete trace is a trace itself, so under `*` a new round can always take over.
  bool renews = false;
};

/// A part whose interleavings are estimated at no more states than this becomes one automaton.
inline constexpr std::uint64_t default_flat_states = 100;

/// Throws InputError if an ambiguous part is too large.
ShapePtr shape_of(const Sources& sources, const TermPtr& term,
                  std::uint64_t flat_states = default_flat_states);

}  // namespace trawl::protocol
