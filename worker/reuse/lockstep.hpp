#pragma once

#include <map>
#include <optional>
#include <set>

#include "common/change/fingerprints.hpp"
#include "worker/reuse/carry_over.hpp"
#include "worker/reuse/location_facts.hpp"
#include "worker/reuse/same_nodes.hpp"

namespace trawl {

/// Walks two programs side by side, as one run of the evaluator would, and marks where they part.
class Lockstep {
 public:
  Lockstep(const Translated& earlier, const Translated& now, const Renaming& renaming);

  [[nodiscard]] const CarryOver& result() const { return result_; }
  [[nodiscard]] bool parted() const { return parted_; }

  void mark(std::uint16_t region);
  void walk(StmtId earlier, StmtId now);
  bool same_site(SiteId a, SiteId b);
  bool same(ExprId earlier, ExprId now);

 private:
  using Blocks = std::pair<const Instruction*, const Instruction*>;

  void mark_at(std::uint16_t region, const LocationFacts::Spots& spots);
  void walk_block(Blocks blocks, Movers moved);
  void follow(const Instruction& a, const Instruction& b, Movers moved);
  void follow_arms(const Instruction& a, const Instruction& b, VarId control, Movers moved);
  void follow_alternatives(const Instruction& a, const Instruction& b, Movers moved);
  void follow_child(const Instruction& parent, Blocks blocks, Movers moved);
  [[nodiscard]] VarId control_of(const Instruction& at, bool earlier) const;
  [[nodiscard]] bool same_machine(VarId a, VarId b) const;
  [[nodiscard]] LocationFacts::Spots renamed(const LocationFacts::Spots& spots) const;

  bool same(const Instruction& a, const Instruction& b);
  bool same_subject(const Stmt& x, const Stmt& y);
  [[nodiscard]] bool same_move(const Stmt& x, const Stmt& y) const;
  [[nodiscard]] bool same_test(const LocationFacts::Test& x, const LocationFacts::Test& y) const;
  bool same_operator(const Expr& x, const Expr& y);
  [[nodiscard]] bool same_range(VarId a, VarId b) const;
  bool same(VarId a, VarId b);

  const Translated& old_;
  const Translated& new_;
  const Renaming& renaming_;
  LocationFacts old_facts_;
  LocationFacts new_facts_;
  /// Made only once two choices differ in length.
  std::optional<std::pair<Fingerprints, Fingerprints>> prints_;
  CarryOver result_;
  bool parted_ = false;
  std::vector<std::uint32_t> scratch_;
  std::vector<std::uint32_t> scratch_back_;
  std::set<std::pair<ExprId, ExprId>> equal_;
  /// With all that may have moved on the way to them.
  std::map<Blocks, Movers> seen_;
  std::vector<std::pair<Blocks, Movers>> open_;
};

}  // namespace trawl
