#pragma once

#include "coordinator/import/protocol/ports.hpp"

namespace trawl::protocol {

/// The members of `set` that `parameter` can take: a set of `enum` may mix several enumerations.
std::vector<Literal> members_for(const ValueSet& set, const Parameter& parameter);

/// What stands in for the unknown that is value number `index` of an input. With no value set, a boolean
/// takes both its values and anything else stays an unknown.
StmtId supply_from(Builder& builder, const PortUse& use, std::size_t index, const ValueSets& sets);

/// Likewise, for an argument that is written out. Throws InputError if it does not fit.
StmtId supply(Builder& builder, const PortUse& use, std::size_t index, const Literal& value);

}  // namespace trawl::protocol
