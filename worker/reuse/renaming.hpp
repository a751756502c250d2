#pragma once

#include <cstdint>
#include <vector>

#include "common/model/model.hpp"

namespace trawl {

inline constexpr std::uint32_t unpaired = UINT32_MAX;

/// Which variables and locations of a later version stand for those of an earlier one, one to one.
///
/// It is a guess, from names and order. A wrong one only costs time, since all code is compared through it.
struct Renaming {
  Renaming(const Model& earlier, const Model& now);

  /// By variable of the earlier version: one of the same sort, role and size, or `none`. Scratch has `none`.
  Table<VarId, VarId> variables;
  /// Likewise. For the control variables of two machines: the later number of each location, or `unpaired`.
  Table<VarId, std::vector<std::uint32_t>> locations;

  /// Whether a location of `earlier` has another number now.
  [[nodiscard]] bool renumbers(VarId earlier) const;
};

/// By variable: the machine whose location it holds, or null.
std::vector<const Machine*> machines_by_control(const Model& model);

}  // namespace trawl
