#pragma once

#include <string_view>

#include "coordinator/testing/log_syntax.hpp"
#include "worker/conformance/observation.hpp"

namespace trawl::testing {

/// Reads `-3`, `2.5`, `1e-3`, `7/2` or `0x1F` exactly. False if it is none of these.
bool read_number(std::string_view text, mpq_class& number);

/// Reads `2024-05-01T12:00:00.25Z`, with any offset or none, as seconds since 1970.
bool read_date(std::string_view text, mpq_class& seconds);

/// False unless `word` is a value of the field's type, or `*` for one that was not recorded.
bool read_value(const LogWord& word, const Field& field, conformance::Datum& datum);

/// "an integer", "one of red, green".
std::string type_text(const Field& field);

}  // namespace trawl::testing
