#pragma once

#include "coordinator/import/promela/automaton.hpp"

namespace trawl::promela {

/// A place in the list of live processes. Channels are numbered in order of creation, so the number of a
/// process's first channel depends on the processes below it.
struct Slot {
  std::uint32_t pid = 0;
  ProcessId process = none<ProcessId>;
  std::uint32_t channels_below = 0;

  auto operator<=>(const Slot&) const = default;
  /// For `outgrown` sites.
  [[nodiscard]] std::uint32_t key() const { return index_of(process) << 16 | channels_below << 8 | pid; }
  static Slot of_key(std::uint32_t key) { return {key & 255, ProcessId{key >> 16}, key >> 8 & 255}; }
};

/// The slots that the model has room for, and the value of each parameter that is always the same there.
using Population = std::map<Slot, std::vector<Constant>>;

std::vector<Slot> initial_slots(const Program& program);

/// The initial slots, those that running the `run` statements on constants foresees, and those that searches
/// have asked for. It is a guess: a `run` that does not fit must report its slot as outgrown.
Population population(const Program& program, const Table<ProcessId, Automaton>& automata,
                      const std::vector<std::uint32_t>& outgrown);

using Values = std::map<LeafId, Constant>;

/// Adds to `values` how the scalars of `slot` start (the globals, if it has no process), for each that
/// `keeps` accepts and whose initial value follows from `values`.
void add_initial_values(const Program& program, Slot slot, const std::vector<Constant>& arguments,
                        const std::function<bool(const Leaf&)>& keeps, Values& values);

}  // namespace trawl::promela
