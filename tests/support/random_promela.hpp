#pragma once

#include <cstdint>
#include <string>

namespace trawl::testing {

/// A small Promela program with finitely many states, no run-time error and no endless atomic sequence. It
/// may fail assertions and deadlock. It states either a formula `f` without `X`, or cycle labels, or neither.
/// It keeps clear of what Spin refuses or gets wrong.
std::string random_promela(std::uint64_t seed);

/// An LTL formula over the globals that all of those programs have.
std::string random_formula(std::uint64_t seed, bool with_next);

}  // namespace trawl::testing
