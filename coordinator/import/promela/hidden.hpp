#pragma once

#include "coordinator/import/promela/automaton.hpp"

namespace trawl::promela {

/// Whether some step may read what an earlier step left in a hidden variable. Then it has to be part of the
/// state. Prints do not count as reads, nor does what only flows back into the variable.
bool carries_values(LeafId leaf, const Program& program, const Table<ProcessId, Automaton>& automata);

}  // namespace trawl::promela
