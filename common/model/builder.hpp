#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "common/model/bounds.hpp"
#include "common/model/model.hpp"

namespace trawl {

/// Adds well-formed expressions and statements to a model. It folds constants, drops what ranges make
/// needless, shares equal expressions, and converts between booleans, integers and rationals as C would.
/// Importers check their language's types first.
class Builder {
 public:
  explicit Builder(Model& model);

  [[nodiscard]] Model& model() const { return *model_; }
  Bounds& bounds() { return bounds_; }

  /// Sites made from now on point here.
  void at(Position position) { position_ = position; }
  SiteId site(SiteKind kind, std::string message, std::uint32_t key = 0);

  /// Adds a machine and its control variable. `locations` counts location 0; none of them can move yet.
  MachineId machine(std::string name, std::string type, std::uint32_t locations);
  /// Its body is set afterwards, so that it can call itself.
  RoutineId routine(std::string name);

  ExprId constant(std::int64_t value);
  ExprId boolean(bool value);
  /// A decimal integer or fraction of any size, such as "-15/2".
  ExprId number(std::string digits, Sort sort);
  ExprId text(std::string value);
  ExprId load(VarId variable, ExprId index = none<ExprId>);
  ExprId unary(Op op, ExprId operand);
  ExprId binary(Op op, ExprId left, ExprId right);
  ExprId conditional(ExprId condition, ExprId then, ExprId otherwise);
  ExprId wrap(ExprId operand, int bits, bool is_signed);
  ExprId quantified(Op op, VarId bound, ExprId body);
  ExprId convert(ExprId operand, Sort sort);
  ExprId negation(ExprId operand) { return unary(Op::logical_not, operand); }
  ExprId all(const std::vector<ExprId>& operands);
  ExprId any(const std::vector<ExprId>& operands);
  ExprId is_at(MachineId machine, std::uint32_t location);
  /// `expr` made again after its operands or variable were replaced. It keeps its site.
  ExprId rebuild(const Expr& expr);

  [[nodiscard]] Sort sort(ExprId id) const { return model_->exprs[id].sort; }
  [[nodiscard]] std::optional<std::int64_t> constant_value(ExprId id) const;

  StmtId skip();
  StmtId fail();
  StmtId sequence(const std::vector<StmtId>& children);
  StmtId choice(const std::vector<StmtId>& children);
  StmtId assume(ExprId condition);
  StmtId assign(VarId variable, ExprId value) { return assign(variable, none<ExprId>, value); }
  StmtId assign(VarId variable, ExprId index, ExprId value);
  StmtId fresh(VarId variable, ExprId index = none<ExprId>);
  StmtId check(ExprId condition, SiteId site);
  StmtId fault(SiteId site);
  StmtId branch(ExprId condition, StmtId then, StmtId otherwise);
  StmtId select(ExprId value, const std::map<std::int64_t, StmtId>& cases, StmtId otherwise);
  StmtId or_else(StmtId first, StmtId second);
  StmtId prefer(StmtId first, StmtId second);
  StmtId probe(StmtId attempt, StmtId then, StmtId otherwise);
  StmtId call(RoutineId routine) { return add({.kind = StmtKind::call, .id = index_of(routine)}); }
  StmtId run(MachineId machine) { return add({.kind = StmtKind::run, .id = index_of(machine)}); }
  StmtId go(MachineId machine, std::uint32_t location);
  StmtId fire(TransitionId transition) { return add({.kind = StmtKind::fire, .id = index_of(transition)}); }
  StmtId observe(EventId event, std::vector<ExprId> values);
  /// Any statement, as it is.
  StmtId add(Stmt stmt) { return model_->stmts.add(std::move(stmt)); }
  /// `stmt` made again after its parts were replaced. It keeps its site.
  StmtId rebuild(Stmt stmt);

  [[nodiscard]] bool is_skip(StmtId id) const;
  [[nodiscard]] bool is_fail(StmtId id) const;

  /// Makes the model's step the interleaving of its machines, with `when_stuck` tried if none can move.
  void interleave(StmtId when_stuck = none<StmtId>);

 private:
  struct ExprHash {
    std::size_t operator()(const Expr& expr) const;
    bool operator()(const Expr& a, const Expr& b) const;
  };
  ExprId intern(const Expr& expr);
  ExprId literal(std::string spelling, Sort sort);
  ExprId logical(Op op, ExprId left, ExprId right);
  std::optional<ExprId> simplified(Op op, ExprId left, ExprId right);
  ExprId balanced(Op op, const std::vector<ExprId>& operands, std::size_t begin, std::size_t end);
  SiteId index_site(VarId variable, ExprId index);
  SiteId runtime_site(std::string message);
  std::vector<StmtId> flattened(StmtKind kind, const std::vector<StmtId>& children) const;

  Model* model_;
  Bounds bounds_;
  Position position_;
  SiteId kept_site_ = none<SiteId>;
  StmtId skip_ = none<StmtId>;
  StmtId fail_ = none<StmtId>;
  std::unordered_map<Expr, ExprId, ExprHash, ExprHash> exprs_;
  std::map<std::tuple<SiteKind, Position, std::string, std::uint32_t>, SiteId> sites_;
  std::unordered_map<std::string, std::int64_t> literals_;
};

}  // namespace trawl
