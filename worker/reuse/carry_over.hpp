#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/search/job.hpp"

namespace trawl {

/// Which of the steps that a search of an earlier version stored are steps of this version too.
///
/// A step is a function of its node and of the code that it ran. So it carries over if both versions simplify
/// nodes alike, and have the same code in every region that it ran.
struct CarryOver {
  /// A region where the code differs only for the nodes that have `location` in `cell`, in this version.
  struct StaleSpot {
    std::uint32_t region;
    std::uint32_t cell;
    std::uint32_t location;
  };

  /// A bit for each region of the earlier version where the code differs.
  std::vector<Word> stale;
  /// By the earlier version's ids: this version's, or `UINT32_MAX`.
  std::vector<std::uint32_t> transitions;
  std::vector<std::uint32_t> sites;
  std::vector<StaleSpot> stale_spots;
  /// If not, nodes need a NodeTranslator.
  bool written_alike = true;

  void write(const std::filesystem::path& folder) const;
  /// Empty if it is missing or damaged.
  static std::optional<CarryOver> read(const std::filesystem::path& folder);
};

struct Alignment {
  /// If not empty, why no step carries over.
  std::string obstacle;
  CarryOver steps;
  /// The two are one search, so even its results carry over.
  bool identical = false;
};

/// Compares two jobs as the evaluator runs them, after every reduction.
Alignment align(const Job& earlier, const Job& job);

}  // namespace trawl
