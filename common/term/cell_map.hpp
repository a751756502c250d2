#pragma once

#include <cstdint>
#include <vector>

#include "common/model/model.hpp"

namespace trawl {

/// Numbers the cells of all variables, so that a context is one row of values. Scratch cells come last.
struct CellMap {
  Table<VarId, std::uint32_t> first;
  /// For each cell.
  std::vector<VarId> variable;
  /// How many cells are not scratch.
  std::uint32_t state_cells = 0;

  explicit CellMap(const Model& model) {
    for (std::uint32_t i = 0; i < model.variables.size(); ++i) first.add(0);
    for (const bool scratch : {false, true}) {
      state_cells = size();
      for (const VarId id : model.variables.ids()) {
        if ((model.variables[id].role == Role::scratch) != scratch) continue;
        first[id] = size();
        variable.insert(variable.end(), model.variables[id].cells(), id);
      }
    }
  }

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(variable.size()); }
};

}  // namespace trawl
