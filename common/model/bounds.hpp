#pragma once

#include <vector>

#include "common/model/model.hpp"

namespace trawl {

/// An interval that holds the values of an integer expression whose operands lie in `operands`.
Range integer_range(const Model& model, const Expr& expr, const std::array<Range, 3>& operands);

/// Intervals that hold the values of expressions, from the ranges of variables. It follows a model that
/// grows, but not a variable whose range changes after an expression has read it.
class Bounds {
 public:
  explicit Bounds(const Model& model) : model_(&model) {}

  /// Unbounded for rationals and texts.
  Range range(ExprId id) { return facts(id).range; }

  /// Whether evaluating it can report a site.
  bool may_fault(ExprId id) { return facts(id).may_fault; }

  /// Whether it and all its parts are integers or booleans that fit in 64 bits, with no quantifier.
  bool machine_sized(ExprId id) { return facts(id).machine_sized; }

  /// Whether `index` is always a cell of `variable`. No index is.
  bool within(VarId variable, ExprId index) {
    return index == none<ExprId> || Range{0, model_->variables[variable].cells() - 1}.contains(range(index));
  }

 private:
  struct Facts {
    Range range;
    bool may_fault = false;
    bool machine_sized = true;
  };
  const Facts& facts(ExprId id);
  Facts derive(const Expr& expr);

  const Model* model_;
  std::vector<Facts> known_;
};

}  // namespace trawl
