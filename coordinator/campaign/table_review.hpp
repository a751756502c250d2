#pragma once

#include "coordinator/campaign/checklist.hpp"

namespace trawl::campaign {

/// Compares the lookup tables of a campaign's C programs with their sources.
class TableReview {
 public:
  /// Adds one variant, whose files are in `sources`. The statements of `drivers` need no entries.
  void add(const ImportOptions& import, Sources sources, const std::vector<std::string>& drivers);

  /// Gives `list` the entries to add and to delete, and the files that would change the models by appearing.
  void conclude(Checklist& list) const;

 private:
  struct Variant {
    harness::Survey survey;
    std::set<std::string> paths;
  };
  std::vector<Variant> variants_;
};

}  // namespace trawl::campaign
