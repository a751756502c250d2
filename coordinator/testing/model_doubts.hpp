#pragma once

#include "common/model/model.hpp"

namespace trawl::testing {

/// Makes the steps of `model` tell where it stops short of what it stands for, so that a run that it lacks
/// is not taken for one that is forbidden.
Model with_doubts(Model model);

}  // namespace trawl::testing
