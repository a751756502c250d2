#pragma once

#include "common/model/model.hpp"

namespace trawl {

/// An unknown that is only copied and compared with constants has a few classes of values that nothing can
/// tell apart. If all unknowns are like that, and their combinations are not too many, this replaces each by
/// a choice of one value from each class. The model is then concrete, and reaches the same sites by the same
/// transitions.
void enumerate_inputs(Model& model);

}  // namespace trawl
