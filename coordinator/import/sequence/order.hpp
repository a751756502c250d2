#pragma once

#include "coordinator/import/sequence/flow.hpp"

namespace trawl::sequence {

/// An occurrence that would have to come before itself, or `absent`.
Index cyclic_occurrence(const Diagram& diagram, const Flow& flow);

/// Warnings that each name a set of time constraints which contradict each other. The search decides which
/// constraints can be met, but cannot say whose fault it is. This finds the plain cases, and is never wrong.
std::vector<std::string> timing_conflicts(const Diagram& diagram, const Flow& flow, const Sources& sources);

}  // namespace trawl::sequence
