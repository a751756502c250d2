#pragma once

#include <set>
#include <string>
#include <vector>

#include "coordinator/import/xlia/emitter.hpp"

namespace trawl::xlia {

/// The rendez-vous that a statement can come to.
struct Waits {
  std::set<StmtId> statements;
  std::set<LinkId> offers;
  std::set<LinkId> accepts;
  bool runs_machine = false;

  Waits() = default;
  Waits(const Model& model, StmtId stmt);
  void add(const Waits& other);
  [[nodiscard]] bool empty() const { return statements.empty(); }
};

/// Operands that run side by side, of which at least two can wait.
struct Gathering {
  std::string op;
  Position position;
  std::vector<Waits> operands;
  /// Its operands are listed again, as those of a gathering around it.
  bool lifted = false;
};

/// A `meet` takes one path of each operand. Refuses a rendez-vous that would need two, because it involves
/// several operands of a gathering that lies within one operand of another.
void check_nesting(const Emitter& out, const std::vector<Gathering>& gatherings);

}  // namespace trawl::xlia
