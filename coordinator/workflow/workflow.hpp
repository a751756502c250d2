#pragma once

#include <optional>

#include "coordinator/run/driver.hpp"
#include "coordinator/testing/generation/suite.hpp"
#include "coordinator/testing/verdict.hpp"

namespace trawl::workflow {

/// What the workers of a workflow did.
struct WorkflowReport {
  std::optional<RunReport> exploration;
  /// Made for a purpose, or for a serialiser.
  std::optional<testing::Suite> suite;
  std::optional<testing::VerdictReport> verdicts;
  /// The paths of the files that were written.
  std::vector<std::string> outputs;
  /// Name the settings that have no counterpart.
  std::vector<std::string> notes;
  /// A search was cut short before it met its goal or proved it out of reach.
  bool open = false;
};

/// Runs the `.sew` file at `path`. Throws InputError or Failure.
WorkflowReport run_workflow(const std::string& path, const Session& session, std::uint64_t seed);

}  // namespace trawl::workflow
