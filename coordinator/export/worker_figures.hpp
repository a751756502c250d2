#pragma once

#include <string>
#include <vector>

#include "common/search/checkpoint.hpp"
#include "coordinator/export/json.hpp"

namespace trawl {

/// How long the start lasted that a checkpoint's figures are of.
double last_start_seconds(const Checkpoint& checkpoint);

/// An indented line for each worker, whose figures are those of `seconds`.
std::string worker_lines(const std::vector<WorkerFigures>& workers, double seconds);
Json workers_json(const std::vector<WorkerFigures>& workers, double seconds);

}  // namespace trawl
