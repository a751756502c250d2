#pragma once

#include <vector>

#include "common/model/model.hpp"

namespace trawl {

/// What the evaluator knows of a model before it runs it. A flag that is not set is a proof.
class Analysis {
 public:
  explicit Analysis(const Model& model);

  [[nodiscard]] bool may_be_symbolic(VarId id) const { return symbolic_variables_[index_of(id)]; }
  /// It may have no outcome. A fault and an endless loop are outcomes.
  [[nodiscard]] bool may_fail(StmtId id) const { return may_fail_[index_of(id)]; }
  /// It may add a guard to the path condition.
  [[nodiscard]] bool may_split(StmtId id) const { return may_split_[index_of(id)]; }
  /// It is a `call` or `run` that must be watched, for what follows may never end.
  [[nodiscard]] bool may_loop(StmtId id) const { return may_loop_[index_of(id)]; }

  /// A node with more values has at least the behaviour of one with fewer. That is lost where the step asks
  /// whether something is possible for any of the values, as `or_else` does.
  [[nodiscard]] bool monotone() const { return monotone_; }

  /// Through `surely`, behaviour depends on how a value is written, and not just on what it can be.
  [[nodiscard]] bool reads_form() const { return reads_form_; }

 private:
  void find_symbolic(const Model& model);
  [[nodiscard]] bool splits_itself(const Model& model, const Stmt& stmt) const;
  [[nodiscard]] bool writes_may_clash(const Model& model, const Stmt& stmt) const;
  [[nodiscard]] bool is_monotone(const Model& model) const;

  std::vector<bool> symbolic_variables_;
  std::vector<bool> symbolic_exprs_;
  std::vector<bool> symbolic_faults_;  // Whether the expression faults may depend on unknowns.
  std::vector<bool> may_fail_;
  std::vector<bool> may_split_;
  std::vector<bool> may_loop_;
  bool monotone_ = true;
  bool reads_form_ = false;
};

}  // namespace trawl
