#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>

namespace trawl::testing {

/// Two machines that share three variables, and take inputs, test and assign them within a small domain.
struct RandomXlia {
  static constexpr int states = 3;
  static constexpr int values = 4;
  /// The states of the two machines, then the variables.
  using Valuation = std::array<int, 5>;

  std::string text;
  /// Found by trying every input, with an interpreter that shares nothing with trawl.
  std::set<Valuation> reachable;

  /// The xLIA predicate that holds of just this valuation.
  static std::string predicate(const Valuation& valuation);
};

RandomXlia random_xlia(std::uint32_t seed);

}  // namespace trawl::testing
