#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coordinator/import/import.hpp"

namespace trawl {

/// The texts of a model as a run or a trace keeps them, so that it can be imported again from anywhere.
struct RecordedSources {
  /// The working folder, from which relative paths start.
  std::string folder;
  std::vector<SourceFile> files;

  static RecordedSources of(const Model& model);

  /// For an import that sees these texts and nothing else.
  [[nodiscard]] Sources sealed() const;

  struct Comparison {
    /// The texts on disk now; the recorded ones stand in for those that are gone.
    Sources current;
    std::vector<std::string> changed;
    std::vector<std::string> gone;
  };
  [[nodiscard]] Comparison compare_with_disk() const;
};

}  // namespace trawl
