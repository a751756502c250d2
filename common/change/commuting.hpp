#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/model/model.hpp"

namespace trawl {

/// Tells which statements of a sequence could change places with no effect.
class Commuting {
 public:
  explicit Commuting(const Model& model);

  /// For each item, one more than the highest layer among the earlier ones that it cannot pass. Two orders
  /// that differ only by such changes give each item the same layer.
  [[nodiscard]] std::vector<std::uint32_t> layers(const std::vector<StmtId>& items) const;

 private:
  struct Access {
    VarId variable;
    /// Of a store at a constant index; else negative.
    std::int64_t cell;
    bool stores;
    auto operator<=>(const Access&) const = default;
  };
  /// Empty for code that may do more than test and store, or that touches many variables.
  using Footprint = std::optional<std::vector<Access>>;

  static void add(Footprint& footprint, const Footprint& more);

  std::vector<Footprint> footprints_;
};

}  // namespace trawl
