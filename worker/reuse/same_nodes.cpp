#include "worker/reuse/same_nodes.hpp"

#include <algorithm>

#include "common/node/layout.hpp"
#include "worker/solver/clock_bounds.hpp"
#include "worker/solver/coarse_zones.hpp"

namespace trawl {
namespace {

bool same_horizon(Horizon a, Horizon b) { return a.lower == b.lower && a.upper == b.upper; }

bool same_clock(const ClockBounds::Entry& a, const ClockBounds::Entry& b) {
  const auto same_machine = [](const ClockBounds::ByLocation& x, const ClockBounds::ByLocation& y) {
    return x.control_cell == y.control_cell && std::ranges::equal(x.horizons, y.horizons, same_horizon);
  };
  return a.cell == b.cell && a.integer == b.integer && same_horizon(a.anywhere, b.anywhere) &&
         std::ranges::equal(a.by_machine, b.by_machine, same_machine);
}

bool same_zones(const Model& earlier, const Model& now) {
  const ClockBounds a(earlier);
  const ClockBounds b(now);
  return a.discrete() == b.discrete() && doubts_deadlocks(earlier) == doubts_deadlocks(now) &&
         std::ranges::equal(a.clocks(), b.clocks(), same_clock);
}

}  // namespace

std::string difference_in_nodes(const Translated& earlier, const Translated& now) {
  if (earlier.merge != now.merge) return "--merge is not the same";
  const std::optional<Layout> old_layout = Layout::of(earlier.model);
  const std::optional<Layout> new_layout = Layout::of(now.model);
  if (old_layout.has_value() != new_layout.has_value()) return "only one of the versions has unknowns";
  if (earlier.map.state_cells != now.map.state_cells) return "the state has other variables";
  for (std::uint32_t cell = 0; cell < now.map.state_cells; ++cell) {
    const VarId old_id = earlier.map.variable[cell];
    const VarId new_id = now.map.variable[cell];
    const Variable& before = earlier.model.variables[old_id];
    const Variable& variable = now.model.variables[new_id];
    bool same = before.sort == variable.sort && before.role == variable.role &&
                earlier.map.first[old_id] == now.map.first[new_id];
    if (old_layout && new_layout) {
      const Field& a = old_layout->fields[old_id];
      const Field& b = new_layout->fields[new_id];
      same &= a.offset == b.offset && a.bits == b.bits && a.is_signed == b.is_signed;
    } else if (now.merge == Merge::subsume) {
      same &= earlier.analysis.may_be_symbolic(old_id) == now.analysis.may_be_symbolic(new_id);
    }
    if (!same) return variable.name + " is stored in another way";
  }
  if (new_layout || now.merge == Merge::none) return "";
  if (earlier.analysis.reads_form() != now.analysis.reads_form() ||
      (now.merge == Merge::subsume && earlier.analysis.monotone() != now.analysis.monotone())) {
    return "states merge by other rules";
  }
  return same_zones(earlier.model, now.model) ? "" : "the clocks are compared with other bounds";
}

}  // namespace trawl
