#pragma once

#include "coordinator/run/recorded_model.hpp"
#include "coordinator/run/request.hpp"

namespace trawl {

/// All that decides what a run searches.
struct RunRecord {
  Request request;
  RecordedSources sources;
};

std::string record_json(const RunRecord& record);

/// Throws Failure, naming `origin`, if `text` is damaged or of a later format.
RunRecord parse_record(const std::string& text, const std::string& origin);

}  // namespace trawl
