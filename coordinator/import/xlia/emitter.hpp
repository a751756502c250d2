#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/model/builder.hpp"
#include "coordinator/import/operator_depths.hpp"
#include "coordinator/import/xlia/limits.hpp"

namespace trawl::xlia {

/// A Builder that also collects statements, so that lowering an expression can put some ahead of its user.
class Emitter : public Builder {
 public:
  using Builder::Builder;

  void locate(Position position) {
    at(position);
    position_ = position;
  }
  [[nodiscard]] Position position() const { return position_; }

  void emit(StmtId stmt) { emitted_.push_back(stmt); }

  /// The sequence of what `lower` emits.
  template <class Lower>
  StmtId capture(Lower&& lower) {
    std::vector<StmtId> outer = std::exchange(emitted_, {});
    lower();
    return sequence(std::exchange(emitted_, std::move(outer)));
  }

  VarId scratch(std::string name, Sort sort, Range range = {});
  StmtId set(VarId flag, bool value) { return assign(flag, boolean(value)); }
  ExprId zero(Sort sort);
  ExprId plus(ExprId value, std::int64_t amount) { return binary(Op::add, value, constant(amount)); }
  ExprId equals(ExprId value, std::int64_t other) { return binary(Op::equal, value, constant(other)); }

  /// Whether any of `exprs` loads one of the `count` variables from `first`.
  [[nodiscard]] bool reads(const std::vector<ExprId>& exprs, VarId first, std::uint32_t count) const;
  /// Whether it has the same value in every context.
  bool is_closed(ExprId expr);

  /// One more level of expansion. It refuses models that expand too deeply or too much.
  Nesting nest(Position position);
  void check_depth(ExprId expr, Position position) { operator_depths_.check(model(), expr, position); }

  [[noreturn]] void refuse(Position position, std::string_view cause) const {
    model().sources.fail(position, cause);
  }
  void warn(Position position, std::string_view cause);

 private:
  std::vector<StmtId> emitted_;
  Position position_;
  std::uint32_t depth_ = 0;
  std::uint64_t expansions_ = 0;
  OperatorDepths operator_depths_;
  std::set<Position> warned_;
};

}  // namespace trawl::xlia
