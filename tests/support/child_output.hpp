#pragma once

#include <string>
#include <vector>

#include "coordinator/run/workers/child_process.hpp"

namespace trawl::testing {

/// All the lines that `child` writes until it ends.
inline std::vector<std::string> output_of(ChildProcess& child) {
  std::vector<std::string> output;
  for (bool ended = false; !ended;) {
    ended = child.status().has_value();
    for (std::string& line : child.read_lines(std::chrono::milliseconds(100)))
      output.push_back(std::move(line));
  }
  return output;
}

}  // namespace trawl::testing
