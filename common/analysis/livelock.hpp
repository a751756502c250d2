#pragma once

#include "common/model/model.hpp"

namespace trawl {

inline constexpr const char* livelock_property = "livelock";

/// Adds the property that every endless run keeps taking input from the environment or giving it output.
/// Those steps replace the author's marks of progress.
void add_livelock_property(Model& model);

}  // namespace trawl
