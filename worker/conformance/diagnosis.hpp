#pragma once

#include "worker/conformance/judgement.hpp"
#include "worker/conformance/matcher.hpp"
#include "worker/conformance/window.hpp"

namespace trawl::conformance {

/// Finds where the model and the log part, and why, when no whole step leads past the place `last`.
/// It leaves the doubts to the runner.
Judgement diagnose(StepRunner& runner, Matcher& matcher, Window& window, std::uint64_t last,
                   const Rules& rules);

}  // namespace trawl::conformance
