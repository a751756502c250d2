#include "coordinator/import/lsc/population.hpp"

#include <algorithm>

#include "coordinator/import/lsc/zones.hpp"

namespace trawl::lsc {
namespace {

constexpr std::int64_t small_class = 12;

bool keeps_to_itself(const Chart& chart) {
  const std::vector<Instance> own =
      chart.indices.empty() ? std::vector<Instance>{} : std::vector<Instance>{{0}};
  if (!std::ranges::all_of(chart.arrows(), [&](const Arrow* arrow) { return arrow->instances == own; }))
    return false;
  return chart.indices.empty() ||
         (chart.indices.size() == 1 && !chart.indices[0].single && !chart.uses(Expression::Kind::global));
}

}  // namespace

bool instances_are_independent(const Charts& charts) {
  return std::ranges::all_of(charts.charts, keeps_to_itself);
}

std::vector<Instances> samples_of(const Charts& charts) {
  if (instances_are_independent(charts)) return {};
  const Zones zones(charts, {});
  std::vector<Instances> samples;
  for (const Party& party : charts.parties) {
    const std::int64_t count = party.instances.size().value_or(INT64_MAX) <= small_class ? small_class : 2;
    for (const Instances& zone : zones.within(party.instances)) {
      for (std::int64_t i = 0; i < std::min(count, zone.size().value_or(count)); ++i)
        samples.push_back(Instances::only(zone.edges()[0] + i));
    }
  }
  return samples;
}

}  // namespace trawl::lsc
