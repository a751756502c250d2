#pragma once

#include <string_view>

namespace trawl::xlia {

// xLIA cannot say that something has gone wrong. So an export has a statement that is an error for any tool,
// and after it a comment from which trawl reads what the error was.

inline constexpr std::string_view failed_assertion = "guard 1 / 0 == 0;  // An assertion fails: ";
inline constexpr std::string_view runtime_error = "guard 1 / 0 == 0;  // A run-time error: ";

}  // namespace trawl::xlia
