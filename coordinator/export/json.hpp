#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "common/analysis/route.hpp"
#include "coordinator/run/recorded_model.hpp"

namespace trawl {

using Json = nlohmann::json;

/// With a line end. Bytes that are not UTF-8 become U+FFFD. An `indent` of -1 gives one line.
std::string json_text(const Json& json, int indent = 2);

/// Keeps every byte of a path or a source: a string if it is UTF-8, else {"latin1": string}.
Json exact_text(const std::string& text);
std::string exact_text_from(const Json& json);

void to_json(Json& json, const ImportOptions& options);
void from_json(const Json& json, ImportOptions& options);
void to_json(Json& json, const Route& route);
void from_json(const Json& json, Route& route);
void to_json(Json& json, const RecordedSources& sources);
void from_json(const Json& json, RecordedSources& sources);

}  // namespace trawl
