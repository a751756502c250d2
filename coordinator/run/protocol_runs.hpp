#pragma once

#include "coordinator/import/protocol/architecture.hpp"
#include "coordinator/run/driver.hpp"

namespace trawl::protocol {

// Questions about protocols that a search answers.

struct Comparison {
  /// Holds: the languages are equal.
  Verdict verdict = Verdict::unknown;
  std::vector<std::string> reasons;
  /// A shortest complete trace of `owner` that the other file lacks.
  std::vector<std::string> trace;
  std::string owner;
};

/// `files.path` against `files.more_paths[0]`.
Comparison compare(ImportOptions files, const Session& session);

struct Suggestion {
  /// By method and type, each value as TOML writes it.
  std::map<std::string, std::map<Type, std::vector<std::string>>> values;
  /// The transitions and the arms of branches, and those of them that the values reach.
  std::size_t paths = 0;
  std::size_t reached = 0;
  /// The search saw everything, so no values reach the others.
  bool complete = false;
};

/// Explores `component` of the architecture `file` with unknown arguments, and solves a trace to each path.
Suggestion suggest_values(ImportOptions file, const Sources& sources, const Component& component,
                          const Session& session);

}  // namespace trawl::protocol
