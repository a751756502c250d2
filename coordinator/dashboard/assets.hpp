#pragma once

#include <optional>
#include <string_view>

namespace trawl::dashboard {

/// The text of a file of `page/`, which is built into the program.
std::optional<std::string_view> asset(std::string_view name);

}  // namespace trawl::dashboard
