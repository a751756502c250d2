#include "worker/reuse/same_nodes.hpp"

#include <algorithm>

#include "common/node/layout.hpp"
#include "worker/solver/clock_bounds.hpp"
#include "worker/solver/coarse_zones.hpp"

namespace trawl {
namespace {

bool same_horizon(Horizon a, Horizon b) { return a.lower == b.lower && a.upper == b.upper; }

bool same_zones(const Translated& earlier, const Translated& now, const Renaming& renaming) {
  const auto same_cell = [&](std::uint32_t a, std::uint32_t b) {
    const VarId id = earlier.map.variable[a];
    const VarId partner = renaming.variables[id];
    return partner != none<VarId> && a - earlier.map.first[id] + now.map.first[partner] == b;
  };
  const auto same_machine = [&](const ClockBounds::ByLocation& x, const ClockBounds::ByLocation& y) {
    const std::vector<std::uint32_t>& partners = renaming.locations[earlier.map.variable[x.control_cell]];
    if (!same_cell(x.control_cell, y.control_cell) || partners.size() != x.horizons.size()) return false;
    for (std::size_t i = 0; i < partners.size(); ++i) {
      if (partners[i] != unpaired && !same_horizon(x.horizons[i], y.horizons.at(partners[i]))) return false;
    }
    return true;
  };
  const auto same_clock = [&](const ClockBounds::Entry& x, const ClockBounds::Entry& y) {
    return same_cell(x.cell, y.cell) && x.integer == y.integer && same_horizon(x.anywhere, y.anywhere) &&
           std::ranges::equal(x.by_machine, y.by_machine, same_machine);
  };
  const ClockBounds a(earlier.model);
  const ClockBounds b(now.model);
  return a.discrete() == b.discrete() && doubts_deadlocks(earlier.model) == doubts_deadlocks(now.model) &&
         std::ranges::equal(a.clocks(), b.clocks(), same_clock);
}

// Time passes for every clock, though no code names it.
bool same_clocks(const Model& earlier, const Model& now, const Renaming& renaming) {
  std::ptrdiff_t clocks = 0;
  for (const VarId id : earlier.variables.ids()) {
    if (earlier.variables[id].role != Role::clock) continue;
    if (renaming.variables[id] == none<VarId>) return false;
    ++clocks;
  }
  return std::ranges::count(now.variables, Role::clock, &Variable::role) == clocks;
}

// Unknowns are numbered in the order of the cells that hold them.
bool same_order_of_unknowns(const Translated& earlier, const Translated& now, const Renaming& renaming) {
  std::vector<VarId> partners;
  for (const VarId id : earlier.model.variables.ids()) {
    const VarId partner = renaming.variables[id];
    if (partner == none<VarId>) continue;
    if (earlier.model.variables[id].role == Role::clock ||
        (earlier.analysis.may_be_symbolic(id) && now.analysis.may_be_symbolic(partner))) {
      partners.push_back(partner);
    }
  }
  return std::ranges::is_sorted(partners);
}

}  // namespace

std::string difference_in_nodes(const Translated& earlier, const Translated& now, const Renaming& renaming) {
  if (earlier.merge != now.merge) return "--merge is not the same";
  const bool symbolic = node_format(now.model).symbolic();
  if (node_format(earlier.model).symbolic() != symbolic) return "only one of the versions has unknowns";
  if (!same_clocks(earlier.model, now.model, renaming)) return "the state has other clocks";
  if (!symbolic) return "";
  if (!same_order_of_unknowns(earlier, now, renaming))
    return "the variables that hold unknowns are in another order";
  if (now.merge == Merge::none) return "";
  if (earlier.analysis.reads_form() != now.analysis.reads_form() ||
      (now.merge == Merge::subsume && earlier.analysis.monotone() != now.analysis.monotone())) {
    return "states merge by other rules";
  }
  return same_zones(earlier, now, renaming) ? "" : "the clocks are compared with other bounds";
}

bool written_alike(const Translated& earlier, const Translated& now, const Renaming& renaming) {
  if (earlier.map.state_cells != now.map.state_cells) return false;
  const std::optional<Layout> old_layout = Layout::of(earlier.model);
  const std::optional<Layout> new_layout = Layout::of(now.model);
  return std::ranges::all_of(std::span(earlier.map.variable).first(earlier.map.state_cells), [&](VarId id) {
    const VarId partner = renaming.variables[id];
    if (partner == none<VarId> || earlier.map.first[id] != now.map.first[partner] || renaming.renumbers(id))
      return false;
    if (!old_layout || !new_layout) {
      return now.merge != Merge::subsume ||
             earlier.analysis.may_be_symbolic(id) == now.analysis.may_be_symbolic(partner);
    }
    const Field& a = old_layout->fields[id];
    const Field& b = new_layout->fields[partner];
    return a.offset == b.offset && a.bits == b.bits && a.is_signed == b.is_signed;
  });
}

}  // namespace trawl
