#pragma once

#include <cstdint>

namespace trawl {

/// Which nodes a search takes to be already known.
enum class Merge : std::uint8_t {
  none,     ///< None: the search builds a tree.
  equal,    ///< Those equal to an earlier one.
  subsume,  ///< Also those whose values all lie within an earlier one's.
};

}  // namespace trawl
