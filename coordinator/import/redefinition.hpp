#pragma once

#include <string>

namespace trawl {

/// The warning for a macro that the options set and the model then defines itself.
inline std::string redefinition(const std::string& macro) {
  return "this definition of " + macro + " replaces the one given with -D";
}

}  // namespace trawl
