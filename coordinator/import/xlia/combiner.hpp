#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "coordinator/import/xlia/emitter.hpp"

namespace trawl::xlia {

/// The scheduling operators.
class Combiner {
 public:
  explicit Combiner(Emitter& out) : out_(&out) {}

  /// An empty `op` is the strong sequence.
  StmtId combine(const std::string& op, std::vector<StmtId> operands, Position position);
  /// Each of `ranks` under the negated conditions of those before it.
  StmtId ranked(const std::vector<StmtId>& ranks, Position position);
  StmtId together(std::vector<StmtId> operands);
  StmtId attempt(StmtId stmt) { return out_->or_else(stmt, out_->skip()); }
  [[nodiscard]] bool may_wait(StmtId stmt) const;

  /// Refuses a rendez-vous whose two sides are only ever under an operator that cannot match them.
  void check_rendezvous() const;

 private:
  struct Waits {
    std::set<LinkId> offers;
    std::set<LinkId> accepts;
    bool runs_machine = false;
  };
  [[nodiscard]] Waits waits(StmtId stmt) const;
  /// The links that one operand offers on and another accepts on.
  [[nodiscard]] std::set<LinkId> crossing(const std::vector<StmtId>& operands, bool machines_only) const;
  StmtId concurrent(const std::string& op, const std::vector<StmtId>& operands, Position position);
  StmtId meet(const std::string& op, std::vector<StmtId> operands, Position position);
  StmtId weak_sequence(const std::vector<StmtId>& operands);
  StmtId unless(StmtId blocker, StmtId stmt);
  StmtId pair(const std::string& op, StmtId a, StmtId b);

  Emitter* out_;
  std::set<LinkId> met_;
  std::map<LinkId, std::pair<std::string, Position>> missed_;
};

}  // namespace trawl::xlia
