#pragma once

#include <memory>

#include "common/node/merge.hpp"
#include "worker/search/stepper.hpp"

namespace trawl {

/// Makes nodes that carry their ancestors, and drops a child that one of those equals or covers. Such a node
/// is a symbolic header with no key, the model's node, and then the ancestors, so any lane can expand it.
std::unique_ptr<Stepper> with_ancestry(std::unique_ptr<Stepper> inner, NodeFormat inner_format, Merge merge);

/// The model's node within one that carries its ancestors.
inline const Word* without_ancestry(const Word* node) { return node + 1; }

}  // namespace trawl
