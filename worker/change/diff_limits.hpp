#pragma once

#include <cstdint>
#include <functional>

namespace trawl {

/// How far the searches behind a comparison may go.
struct DiffLimits {
  std::uint64_t nodes = 100'000;
  std::uint64_t depth = UINT64_MAX;
  /// The impact is measured on a tree in which equal states are not merged.
  bool tree = false;
  std::function<bool()> must_stop = [] { return false; };
};

}  // namespace trawl
