#pragma once

#include <algorithm>
#include <vector>

#include "common/model/model.hpp"
#include "common/source/limits.hpp"

namespace trawl {

/// Refuses lowered expressions that are too deep. A loop parses `a + a + a`, but what comes later recurses.
class OperatorDepths {
 public:
  void check(const Model& model, ExprId expr, Position position) {
    while (depths_.size() <= index_of(expr)) {
      std::uint32_t depth = 0;
      for (const ExprId operand : model.exprs[ExprId(depths_.size())].operands) {
        if (operand != none<ExprId>) depth = std::max(depth, depths_[index_of(operand)] + 1);
      }
      depths_.push_back(depth);
    }
    check_nesting(depths_[index_of(expr)], max_code_nesting, "operators", model.sources, position);
  }

 private:
  std::vector<std::uint32_t> depths_;
};

}  // namespace trawl
