#pragma once

#include "common/model/model.hpp"
#include "common/search/options.hpp"

namespace trawl {

inline constexpr const char* synchronisation_property = "synchronisation";

struct QueueObligation {
  Obligation obligation;
  /// Empty if a breach is a violation. Otherwise it only spoils the proof, for this reason.
  std::string doubt;
};

/// What must hold for every message in a queue to remain receivable. The predicate `when` of each names its
/// queue.
///
/// A queue that holds messages must be able to give one up. If it is first in, first out, each message then
/// comes to its head in turn. In any other, one can be passed over for ever, so the proof also needs the
/// queue to be able to run empty.
std::vector<QueueObligation> add_queue_obligations(Model& model);

}  // namespace trawl
