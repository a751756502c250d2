#pragma once

#include "coordinator/run/driver.hpp"
#include "coordinator/run/plan.hpp"
#include "coordinator/run/stored_run.hpp"

namespace trawl {

/// A search that has come to an end, with all that led to it.
struct EndedSearch {
  const StoredRun& run;
  std::uint32_t number;
  const std::string& property;
  const ImportOptions& import;
  const Plan& plan;
  const Start& start;
  const Checkpoint& last;
};

/// The keys of the sites that the search found too small.
std::vector<std::uint32_t> outgrown_keys(const Model& model, const Results& results);

/// What the counters named "open." say was left out: "the depth limit".
std::vector<std::string> cuts_of(const Results& results);

/// Where `model` falls short of what it stands for: its caveat, and the doubts that a search of it has met.
std::vector<std::string> omissions_of(const Model& model, const Results& results);

/// Says what the search has shown. Its traces are replayed and written to the run's folder.
SearchReport judge(const EndedSearch& search, const Session& session);

}  // namespace trawl
