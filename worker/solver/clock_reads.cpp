#include "worker/solver/clock_reads.hpp"

#include <cmath>

#include "common/term/numbers.hpp"

namespace trawl {
namespace {

constexpr Horizon every_value{Horizon::endless, Horizon::endless};
/// How far an interval follows operands and assignments.
constexpr int max_depth = 64;

}  // namespace

ClockReads::ClockReads(const Model& model, const std::vector<StmtId>& statements)
    : model_(model), bounds_(model), horizons_(model.exprs.size(), {{none<VarId>, 0}, {}}) {
  for (const Expr& expr : model.exprs) {
    timed_.push_back((expr.op == Op::load && model.variables[expr.variable].role == Role::clock) ||
                     std::ranges::any_of(expr.operands, [&](ExprId operand) {
                       return operand != none<ExprId> && timed_[index_of(operand)];
                     }));
    if (expr.op == Op::exists || expr.op == Op::forall) assigned_[expr.variable].push_back(none<ExprId>);
  }
  for (const StmtId id : statements) {
    const Stmt& stmt = model.stmts[id];
    if (stmt.kind == StmtKind::assign) assigned_[VarId{stmt.id}].push_back(stmt.exprs[0]);
    if (stmt.kind == StmtKind::fresh) assigned_[VarId{stmt.id}].push_back(none<ExprId>);
    if (stmt.kind == StmtKind::accept) {
      for (const std::int64_t key : stmt.keys) assigned_[static_cast<VarId>(key)].push_back(none<ExprId>);
    }
  }
}

Horizon ClockReads::horizon(ExprId expression, Clock clock) {
  if (expression == none<ExprId> || !timed_[index_of(expression)]) return {};
  auto& known = horizons_[index_of(expression)];
  if (known.first != clock) known = {clock, derive(expression, clock)};
  return known.second;
}

Horizon ClockReads::derive(ExprId id, Clock clock) {
  const Expr& expr = model_.exprs[id];
  if (const std::optional<Horizon> compared = comparison(expr, clock)) return *compared;
  if (expr.op == Op::load && may_read(expr, clock)) return every_value;
  Horizon inner;
  for (const ExprId operand : expr.operands) inner = inner.join(horizon(operand, clock));
  switch (expr.op) {
    case Op::logical_not: return inner.negated();
    // A fault in the second operand is reached when the first is true, or when it is false.
    case Op::logical_and:
    case Op::logical_or: return bounds_.may_fault(id) ? inner.either_way() : inner;
    case Op::surely: return inner.unread() ? inner : every_value;
    default: return inner.either_way();
  }
}

bool ClockReads::may_read(const Expr& load, Clock clock) const {
  if (load.variable != clock.variable) return false;
  if (load.operands[0] == none<ExprId>) return true;
  const Expr& index = model_.exprs[load.operands[0]];
  return index.op != Op::constant || index.value == clock.cell;
}

/// Empty unless `expr` compares a single clock with something that holds none.
std::optional<Horizon> ClockReads::comparison(const Expr& expr, Clock clock) {
  const bool ordered = expr.op == Op::less || expr.op == Op::less_equal;
  if (!ordered && expr.op != Op::equal && expr.op != Op::not_equal) return std::nullopt;
  const std::optional<Line> left = sum_of(expr.operands[0], -1, expr.operands[1]);
  if (!left || left->factor == 0) return std::nullopt;
  if (!may_read(model_.exprs[left->load], clock)) return Horizon{};
  const double constant = -(left->factor > 0 ? left->rest.low : left->rest.high) / left->factor;
  const Horizon deadline{.upper = std::isnan(constant) ? Horizon::endless : std::max(constant, 0.0)};
  return !ordered ? deadline.either_way() : left->factor > 0 ? deadline : deadline.negated();
}

std::optional<ClockReads::Line> ClockReads::sum_of(ExprId left, double sign, ExprId right) {
  if (timed_[index_of(left)] && timed_[index_of(right)]) return std::nullopt;
  const std::optional<Line> a = line(left);
  const std::optional<Line> b = line(right);
  if (!a || !b) return std::nullopt;
  const Interval rest = product(b->rest, {sign, sign});
  return Line{a->load != none<ExprId> ? a->load : b->load,
              a->factor + sign * b->factor,
              {a->rest.low + rest.low, a->rest.high + rest.high}};
}

std::optional<ClockReads::Line> ClockReads::line(ExprId id) {
  if (!timed_[index_of(id)]) return Line{.rest = interval(id)};
  const Expr& expr = model_.exprs[id];
  const auto [a, b, c] = expr.operands;
  const auto scaled = [&](ExprId operand, Interval by) -> std::optional<Line> {
    const std::optional<Line> inner = line(operand);
    if (!inner || by.low != by.high) return std::nullopt;
    return Line{inner->load, inner->factor * by.low, product(inner->rest, by)};
  };
  switch (expr.op) {
    case Op::load:
      return a == none<ExprId> || !timed_[index_of(a)] ? std::optional(Line{id, 1, {0, 0}}) : std::nullopt;
    case Op::to_rational: return line(a);
    case Op::negate: return scaled(a, {-1, -1});
    case Op::add: return sum_of(a, 1, b);
    case Op::subtract: return sum_of(a, -1, b);
    case Op::multiply:
      if (timed_[index_of(a)] && timed_[index_of(b)]) return std::nullopt;
      return timed_[index_of(a)] ? scaled(a, interval(b)) : scaled(b, interval(a));
    default: return std::nullopt;
  }
}

ClockReads::Interval ClockReads::of_range(Range range) {
  return {range.low == INT64_MIN ? -Horizon::endless : static_cast<double>(range.low),
          range.high == INT64_MAX ? Horizon::endless : static_cast<double>(range.high)};
}

ClockReads::Interval ClockReads::product(Interval a, Interval b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] =
      std::minmax({times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {low, high};
}

ClockReads::Interval ClockReads::interval(ExprId id) {
  if (id == none<ExprId> || timed_[index_of(id)]) return {};
  const Interval promised = of_range(bounds_.range(id));
  // A value that depends on itself meets this entry, and gets its promised range.
  const auto [place, added] = intervals_.try_emplace(id, promised);
  if (added && depth_ < max_depth) {
    ++depth_;
    const Interval derived = derive_interval(id);
    --depth_;
    place->second = {std::max(promised.low, derived.low), std::min(promised.high, derived.high)};
  }
  return place->second;
}

ClockReads::Interval ClockReads::derive_interval(ExprId id) {
  const Expr& expr = model_.exprs[id];
  if (expr.sort != Sort::integer && expr.sort != Sort::rational) return {};
  const auto [a, b, c] = expr.operands;
  switch (expr.op) {
    case Op::literal: {
      const double value = mpq_class(model_.literals[expr.value], 10).get_d();
      return {value, value};
    }
    case Op::load: return values_of(expr.variable);
    case Op::to_rational: return interval(a);
    case Op::negate: return product(interval(a), {-1, -1});
    case Op::add: return sum_of(a, 1, b)->rest;
    case Op::subtract: return sum_of(a, -1, b)->rest;
    case Op::multiply: return product(interval(a), interval(b));
    case Op::divide: {
      const Interval divisor = interval(b);
      if (divisor.low <= 0) return {};
      const Interval exact = product(interval(a), {1 / divisor.high, 1 / divisor.low});
      return expr.sort == Sort::rational ? exact : Interval{std::floor(exact.low), std::ceil(exact.high)};
    }
    case Op::conditional:
      return {std::min(interval(b).low, interval(c).low), std::max(interval(b).high, interval(c).high)};
    default: return {};
  }
}

ClockReads::Interval ClockReads::values_of(VarId variable) {
  Interval hull{0, 0};
  for (const ExprId value : assigned_[variable]) {
    const Interval each = interval(value);
    hull = {std::min(hull.low, each.low), std::max(hull.high, each.high)};
  }
  return hull;
}

}  // namespace trawl
