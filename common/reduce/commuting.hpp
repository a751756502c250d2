#pragma once

#include <map>
#include <set>

#include "common/model/builder.hpp"

namespace trawl {

/// An importer's promise, where the reductions could not see it for themselves: if a machine can move from
/// one of these locations, that move commutes with all that the others can do meanwhile, cannot fault, and no
/// cycle consists of such moves alone.
void promise_commuting(Builder& builder, const std::map<MachineId, std::set<std::uint32_t>>& locations);

/// Makes such a move the whole step wherever there is one. That keeps the deadlocks and the transitions that
/// fire, and nothing else.
void take_commuting_first(Builder& builder);

}  // namespace trawl
