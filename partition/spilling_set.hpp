#pragma once

#include "partition/spill_area.hpp"
#include "partition/visited_set.hpp"

namespace trawl {

/// An exact set that stays within `max_bytes`. Until then it is the set that `make_set` gives.
std::unique_ptr<VisitedSet> make_spilling_set(RecordFormat format, SpillArea& spill, std::size_t max_bytes,
                                              std::function<std::unique_ptr<VisitedSet>()> make_set);

}  // namespace trawl
