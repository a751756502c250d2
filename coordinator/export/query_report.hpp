#pragma once

#include "coordinator/run/query.hpp"

namespace trawl {

std::string name_of(Question::Kind kind);
/// "holds", "violated", "reached", "unreachable" or "unknown".
std::string verdict_of(const Reply& reply);

std::string query_text(const QueryReport& report);
std::string query_json(const QueryReport& report);

}  // namespace trawl
