#pragma once

#include "coordinator/run/plan.hpp"
#include "coordinator/run/report.hpp"

namespace trawl {

/// Turns the verdict on the invariant that denies a possibility into the verdict on the possibility.
/// The run that proves one becomes the last observation. For any property, a run that rests on a
/// `Reservation::guess` becomes one too, and the verdict is `unknown`.
void judge_possibility(const Plan& plan, SearchReport& report);

}  // namespace trawl
