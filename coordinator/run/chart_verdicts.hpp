#pragma once

#include "coordinator/run/judge.hpp"

namespace trawl {

/// Live Sequence Charts are inconsistent only if some inputs have no legal path at all. So a violation that
/// an earlier super-step could have avoided becomes an observation, and the verdict is decided anew.
/// Other models and properties are left alone.
void judge_charts(const EndedSearch& search, const Session& session, SearchReport& report);

}  // namespace trawl
