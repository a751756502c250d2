#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/model/model.hpp"

namespace trawl {

/// A machine, by its control variable, at one of its locations.
struct Spot {
  VarId control;
  std::uint32_t location;
};

/// A set of machines that may have moved since the step began. Several machines may share a bit.
using Movers = std::uint64_t;

/// What a model's code does, as far as the locations of its machines alone tell.
class LocationFacts {
 public:
  /// A condition that reads one machine's location and nothing else.
  struct Test {
    VarId control = none<VarId>;
    /// By location.
    std::vector<bool> holds;
  };

  /// `bits` has the bit of each variable. With `counts_unknowns`, even a path that fails leaves a mark if it
  /// has made an unknown.
  LocationFacts(const Model& model, std::vector<Movers> bits, bool counts_unknowns);

  /// Its `control` is `none` if the expression is no such condition.
  [[nodiscard]] const Test& test(ExprId id) const { return tests_[index_of(id)]; }
  /// The control variable that the expression loads, or `none`.
  [[nodiscard]] VarId control_in(ExprId id) const;
  [[nodiscard]] Movers bit(VarId id) const { return bits_[index_of(id)]; }
  [[nodiscard]] Movers movers(const Stmt& stmt) const { return movers_[&stmt - &model_.stmts[StmtId{0}]]; }

  /// Unless the step began at one of these spots, the statement fails without a trace. Empty if there is no
  /// short list of that kind.
  using Spots = std::optional<std::vector<Spot>>;
  [[nodiscard]] Spots spots_needed(StmtId id, Movers moved) const;

 private:
  class Inquiry;

  [[nodiscard]] Test test_of(const Expr& expr) const;
  void find_movers();

  const Model& model_;
  std::vector<const Machine*> machines_;
  std::vector<Movers> bits_;
  bool counts_unknowns_;
  std::vector<Test> tests_;
  std::vector<bool> may_fault_;
  std::vector<Movers> movers_;
};

}  // namespace trawl
