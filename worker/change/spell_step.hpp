#pragma once

#include <functional>

#include "worker/change/distinction.hpp"
#include "worker/change/onlooker.hpp"

namespace trawl {

/// Puts a step into words. `fixed` gives the constant that a value has on this run.
Distinction::Step spell_step(const Model& model, const std::vector<LogEntry>& log,
                             const std::function<Value(Value)>& fixed);

}  // namespace trawl
