#pragma once

#include "coordinator/testing/interface.hpp"
#include "coordinator/testing/verdict.hpp"
#include "worker/conformance/judgement.hpp"

namespace trawl::testing {

/// The verdict that a judgement amounts to, with its reason. What is in doubt never fails.
LogVerdict put_verdict(const conformance::Judgement& judgement, const Interface& interface);

}  // namespace trawl::testing
