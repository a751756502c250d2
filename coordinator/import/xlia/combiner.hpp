#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "coordinator/import/xlia/meeting_check.hpp"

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

  /// Refuses a rendez-vous whose sides are only ever under operators that cannot match them.
  void check_rendezvous() const;

 private:
  /// An interleaving or a parallel composition, as it was before it became one statement.
  struct Composition {
    std::size_t gathering;
    std::vector<StmtId> operands;
  };

  /// The links that one operand offers on and another accepts on.
  [[nodiscard]] std::set<LinkId> crossing(const std::vector<StmtId>& operands, bool machines_only) const;
  StmtId concurrent(const std::string& op, const std::vector<StmtId>& operands, Position position);
  std::vector<StmtId> lift(const std::string& op, const std::vector<StmtId>& operands);
  StmtId side_by_side(const std::string& op, const std::vector<StmtId>& operands, Position position);
  StmtId meet(const std::string& op, std::vector<StmtId> operands, Position position);
  StmtId weak_sequence(const std::vector<StmtId>& operands);
  StmtId unless(StmtId blocker, StmtId stmt);
  StmtId pair(const std::string& op, StmtId a, StmtId b);

  Emitter* out_;
  std::set<LinkId> met_;
  std::map<LinkId, std::pair<std::string, Position>> missed_;
  std::vector<Gathering> gatherings_;
  std::map<StmtId, Composition> compositions_;
};

}  // namespace trawl::xlia
