#pragma once

#include <string>

#include "coordinator/run/model_diff.hpp"

namespace trawl {

std::string diff_text(const ModelDiff& diff);
std::string diff_json(const ModelDiff& diff);

}  // namespace trawl
