#pragma once

#include "coordinator/export/json.hpp"

namespace trawl {

/// Returns `json`, which a stored file held. Throws `Json::exception` if it has what trawl never writes and
/// the library cannot convert safely: a number that fits no integer, or deep nesting.
Json vetted(Json json);

/// The stored value of an enumeration. Throws likewise unless it is a whole number up to `last`: the library
/// would wrap it round to another value.
std::uint8_t vetted_choice(const Json& json, std::uint8_t last = UINT8_MAX);

}  // namespace trawl
