#pragma once

#include "coordinator/cli/command.hpp"
#include "coordinator/testing/verdict.hpp"

namespace trawl {

inline ExitStatus status_of(testing::TestVerdict verdict) {
  switch (verdict) {
    case testing::TestVerdict::pass: return ExitStatus::done;
    case testing::TestVerdict::fail: return ExitStatus::violated;
    case testing::TestVerdict::inconclusive: return ExitStatus::unknown;
    default: return ExitStatus::bad_input;
  }
}

}  // namespace trawl
