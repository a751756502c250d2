#pragma once

#include "coordinator/export/json.hpp"

namespace trawl {

/// Returns `json`, which a stored file held. Throws `Json::exception` if it has what trawl never writes and
/// the library cannot convert safely: a number that fits no integer, or deep nesting.
Json vetted(Json json);

}  // namespace trawl
