#pragma once

#include "common/model/builder.hpp"

namespace trawl::protocol {

/// The choice among `moves`, which in each state tries few that are bound to fail at a leading `select`. A
/// plain choice would cost every state as much as the whole alphabet.
StmtId dispatch(Builder& builder, const std::vector<StmtId>& moves);

}  // namespace trawl::protocol
