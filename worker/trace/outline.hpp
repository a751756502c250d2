#pragma once

#include "worker/search/stored_nodes.hpp"
#include "worker/trace/trace.hpp"

namespace trawl {

/// The moves between the nodes of a witness, on the model that was searched. They have no inputs, and each
/// may stand for several steps of the unreduced model. Throws Failure if the nodes are no path.
Trace outline(const NodePath& path, const Subject& subject, const Job& job);

}  // namespace trawl
