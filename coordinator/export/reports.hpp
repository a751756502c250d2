#pragma once

#include "coordinator/run/report.hpp"

namespace trawl {

std::string report_text(const RunReport& report, bool all_gaps);
std::string report_json(const RunReport& report);
std::string lcov_text(const Coverage& coverage);

/// The sentence that says how to go on with a stopped run.
std::string resume_hint(const RunReport& report);

std::string_view name_of(Verdict verdict);

/// The steps taken, and one more for the start, as Spin counts them.
inline std::uint64_t transition_count(const Results& results) { return results.edges + (results.states > 0); }

/// The share of symbolic guards that were settled without Z3, from 0 to 1. Empty if there were none.
std::optional<double> share_without_z3(const Counters& counters);

}  // namespace trawl
