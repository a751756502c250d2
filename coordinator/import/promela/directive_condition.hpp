#pragma once

#include "coordinator/import/promela/macros.hpp"

namespace trawl::promela {

/// The truth of what follows `#if` or `#elif` on `line`.
bool directive_condition(Cursor& line, Macros& macros, const Sources& sources);

}  // namespace trawl::promela
