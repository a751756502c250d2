#pragma once

#include "common/model/model.hpp"

namespace trawl {

/// "node[2].next[0]".
std::string cell_name(const Variable& variable, std::uint32_t cell);

}  // namespace trawl
