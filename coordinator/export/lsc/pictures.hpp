#pragma once

#include <optional>

#include "coordinator/import/lsc/charts.hpp"
#include "worker/trace/story.hpp"

namespace trawl::lsc {

/// Where a copy stood when it was violated.
struct Cut {
  std::size_t chart = 0;
  std::set<std::size_t> enabled;
  /// An element, or after them a prohibition.
  std::size_t culprit = 0;
  std::string message;
};

/// All the charts, one below the other, as SVG. With a cut, just its chart.
std::string charts_svg(const Charts& charts, const std::optional<Cut>& cut = std::nullopt);

/// If the story ends in the violation of a chart, that chart with its cut.
std::optional<std::string> cut_svg(const Model& model, const Story& story);

}  // namespace trawl::lsc
