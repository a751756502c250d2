#pragma once

#include "coordinator/import/c/lowering.hpp"

namespace trawl::harness {

/// Makes a temporal property of each call of Modex's `assert_r(e)` and `assert_p(a, b)`.
///
/// A run picks at most one execution of one such call, and notes it in a variable. The formula speaks of what
/// follows that moment, so it needs no `X`, and every execution is picked by some run.
class Obligations {
 public:
  /// Call it after whatever else sets `settings`. It forgets any earlier program, and must outlive the
  /// lowering.
  void configure(const c::Program& program, Builder& builder, c::Settings& settings);
  /// Adds the properties, once the program is lowered.
  void state(c::Lowering& lowering, Builder& builder) const;

 private:
  StmtId pick(c::FunctionId callee, Builder& builder);
  void require_globals(c::ExpressionId root, const Sources& sources) const;

  const c::Program* program_ = nullptr;
  /// What is being lowered.
  c::Subject subject_;
  /// `picked_` holds a place in this list, counted from 1.
  std::vector<c::ExpressionId> calls_;
  VarId picked_ = none<VarId>;
};

}  // namespace trawl::harness
