#pragma once

#include <string>

#include "common/model/model.hpp"

namespace trawl {

class StoredRun;

/// The flat Mealy-like machine of a model that draws states. Throws InputError.
std::string mealy_text(const Model& model);
std::string mealy_json(const Model& model);
std::string mealy_dot(const Model& model);

/// The statecharts of a run as they were drawn, with what its first search reached. Throws InputError.
std::string coverage_dot(const StoredRun& run);

}  // namespace trawl
