#pragma once

#include <map>

#include "coordinator/import/c/flow.hpp"
#include "coordinator/import/c/scalar.hpp"

namespace trawl::c {

/// The scalar variables that only the code of their own frame touches.
using Locals = std::map<VarId, Scalar>;

/// Drops what cannot be reached and edges that do nothing, and sets `Node::atomic`: code that runs both
/// inside and outside an atomic section is copied. `too_deep` runs where sections are nested beyond reason.
Flow unfolded(const Flow& flow, const Builder& builder, StmtId too_deep);

/// Makes a variable unknown where it is forgotten, but only if it may be read before it is written: a model
/// with no unknowns is searched far faster. With `spends`, a pointer gets one fixed value after its last use,
/// since the end of an object's life reads all pointers, and so hides from later passes that it is dead.
void settle_locals(Flow& flow, Builder& builder, const Locals& locals, bool spends);

}  // namespace trawl::c
