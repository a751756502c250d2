#pragma once

#include <span>

#include "worker/trace/executor.hpp"

namespace trawl {

/// Whether the exact moves of `loop`, which lead from the constants of `start` to those of `end` through an
/// accepting state, can surely be taken again and again, each time through an accepting state.
bool repeats_for_ever(Executor& executor, const Context& start, const Context& end,
                      std::span<const Move> loop);

/// The formula under which `context` is accepting.
Value accepting(Executor& executor, const Context& context);

}  // namespace trawl
