#pragma once

#include <optional>

#include "coordinator/cli/command.hpp"
#include "coordinator/import/import.hpp"

namespace trawl {

/// What `simulate` is asked of Live Sequence Charts.
struct PlayRequest {
  ImportOptions import;
  std::optional<std::string> events;
  std::string inputs_path;
  bool interactive = false;
  bool all = false;
  /// One of `story_formats`.
  std::string format;
  /// The longest super-step, and the most paths of each kind to show.
  std::optional<std::uint64_t> steps;
  std::uint64_t limit = 20;
};

/// Throws InputError.
ExitStatus play_charts(const PlayRequest& request);

}  // namespace trawl
