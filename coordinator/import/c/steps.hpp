#pragma once

#include <functional>

#include "common/model/builder.hpp"
#include "coordinator/import/c/flow.hpp"

namespace trawl::c {

/// The whole flow as one statement. It fails where the program would end.
StmtId indivisible(const Flow& flow, Builder& builder);

/// Cuts a flow into the steps of a machine. A step has at most one shared access, which comes first. It also
/// ends at the head of a loop, and where so many paths have met that merging them pays.
class Steps {
 public:
  /// With `at_labels`, the machine also rests at each label.
  Steps(const Flow& flow, bool at_labels);

  /// The first nodes of a flow have these locations.
  static constexpr std::uint32_t location_of_end(std::uint32_t node) { return node + 1; }
  /// With location 0.
  [[nodiscard]] std::uint32_t locations() const { return locations_; }
  /// 0 if the machine never rests there.
  [[nodiscard]] std::uint32_t location(std::uint32_t node) const { return location_[node]; }

  /// Fills the machine's locations. `ending` runs where it ends the program.
  void build(Builder& builder, MachineId machine, StmtId ending) const;

 private:
  friend StmtId indivisible(const Flow& flow, Builder& builder);
  using Prefix = std::function<StmtId(std::uint32_t node, const Flow::Edge& edge)>;

  void find_order();
  void choose_breaks(bool at_labels);
  /// For each node, the statement that runs from it until `arrival` has one for the next node.
  std::vector<StmtId> bodies(Builder& builder, const std::function<StmtId(std::uint32_t)>& arrival,
                             const Prefix& prefix) const;

  const Flow& flow_;
  /// Each node comes before those that it leads to, but for the heads of loops.
  std::vector<std::uint32_t> order_;
  /// A statement cannot simply go on here, for it would be endless or too deep.
  std::vector<bool> breaks_;
  std::vector<std::uint32_t> location_;
  std::uint32_t locations_ = 1;
};

}  // namespace trawl::c
