#pragma once

#include <optional>

#include "worker/conformance/state_set.hpp"
#include "worker/conformance/step_runner.hpp"

namespace trawl::conformance {

/// Whether the model can go without any seen event from one of `states`, until the stopwatch shows `until`,
/// or else for good. It can if it has a step that late, or if hidden steps lead to where no output will come
/// unless there is an input. At most `limit` states are searched.
Answer can_stay_silent(StepRunner& runner, const StateSet& states, const std::optional<mpq_class>& until,
                       std::uint32_t limit);

}  // namespace trawl::conformance
