#include "worker/solver/coarse_zones.hpp"

#include <algorithm>

#include "worker/solver/clock_bounds.hpp"

namespace trawl {
namespace {

/// Importers count their keys from 0.
constexpr std::uint32_t coarse_zones_key = UINT32_MAX;

}  // namespace

void try_coarse_zones(Model& model, Merge merge, const std::vector<std::uint32_t>& outgrown) {
  if (merge == Merge::none || model.deadlock == none<SiteId> ||
      std::ranges::count(outgrown, coarse_zones_key) != 0) {
    return;
  }
  Site& site = model.sites[model.deadlock];
  const Site exact = site;
  site.kind = SiteKind::outgrown;
  site.key = coarse_zones_key;
  if (!ClockBounds(model).one_sided()) site = exact;
}

bool doubts_deadlocks(const Model& model) {
  return model.deadlock != none<SiteId> && model.sites[model.deadlock].kind == SiteKind::outgrown;
}

}  // namespace trawl
