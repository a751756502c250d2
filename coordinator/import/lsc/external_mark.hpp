#pragma once

#include <string_view>

namespace trawl::lsc {

/// Names the only location of a machine that stands for an external object or class.
inline constexpr std::string_view external_mark = "external";

}  // namespace trawl::lsc
