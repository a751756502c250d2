#include "common/reduce/facts.hpp"

#include <algorithm>

#include "common/model/arithmetic.hpp"

namespace trawl {
namespace {

constexpr Range either_truth{0, 1};

bool is_comparison(Op op) { return op >= Op::equal && op <= Op::less_equal; }
bool is_small(Sort sort) { return sort == Sort::boolean || sort == Sort::integer; }

/// `range` moved by `offset`. An end that would leave 64 bits becomes open.
Range shifted(Range range, std::int64_t offset) {
  return {range.low == INT64_MIN ? INT64_MIN : apply(Op::add, range.low, offset).value_or(INT64_MIN),
          range.high == INT64_MAX ? INT64_MAX : apply(Op::add, range.high, offset).value_or(INT64_MAX)};
}

Range without(Range range, Range other) {
  if (other.low != other.high || !other.bounded()) return range;
  if (range == other) return no_values;
  return {range.low + (range.low == other.low), range.high - (range.high == other.low)};
}

/// The parts of `a` and `b` on which the comparison can have the truth `wanted`.
std::pair<Range, Range> satisfying(Op op, bool wanted, Range a, Range b) {
  if (op == Op::equal || op == Op::not_equal) {
    return (op == Op::equal) == wanted ? std::pair(meet(a, b), meet(a, b))
                                       : std::pair(without(a, b), without(b, a));
  }
  const std::int64_t gap = (op == Op::less) == wanted;
  if (!wanted) std::swap(a, b);
  const Range lower = meet(a, shifted({INT64_MIN, b.high}, -gap));
  const Range upper = meet(b, shifted({a.low, INT64_MAX}, gap));
  return wanted ? std::pair(lower, upper) : std::pair(upper, lower);
}

}  // namespace

const Fact* Facts::find(Slot slot) const {
  const auto found = std::ranges::lower_bound(known, slot, {}, &Fact::slot);
  return found != known.end() && found->slot == slot ? &*found : nullptr;
}

void Facts::set(const Fact& fact) {
  const auto found = std::ranges::lower_bound(known, fact.slot, {}, &Fact::slot);
  if (found != known.end() && found->slot == fact.slot) {
    *found = fact;
  } else {
    known.insert(found, fact);
  }
}

void Facts::join(const Facts& other) {
  if (!other.reached) return;
  if (!reached) {
    *this = other;
    return;
  }
  std::vector<Fact> joined;
  const auto one_sided = [&](const Fact& fact) {
    if (fact.pending) joined.push_back({fact.slot, fact.range, true, true});
  };
  auto b = other.known.begin();
  for (const Fact& a : known) {
    while (b != other.known.end() && b->slot < a.slot) one_sided(*b++);
    if (b != other.known.end() && b->slot == a.slot) {
      joined.push_back({a.slot, a.range.join(b->range), a.pending || b->pending, a.partial || b->partial});
      ++b;
    } else {
      one_sided(a);
    }
  }
  std::for_each(b, other.known.end(), one_sided);
  known = std::move(joined);
}

Intervals::Intervals(const Model& model, Slots& slots)
    : model_(&model),
      slots_(&slots),
      loaded_(model.exprs.size(), no_values),
      budget_(3'000'000 + 100 * std::int64_t{model.stmts.size()}) {}

void Intervals::spend(std::size_t work) {
  budget_ -= static_cast<std::int64_t>(work);
  if (budget_ < 0) throw Exhausted{};
}

Range Intervals::declared(Slot slot) const {
  const Variable& variable = model_->variables[slots_->variable(slot)];
  if (variable.sort == Sort::boolean) return either_truth;
  return variable.sort == Sort::integer ? variable.range : Range{};
}

Range Intervals::value_of(Slot slot, const Facts& facts) {
  const Fact* fact = facts.find(slot);
  if (fact == nullptr || slots_->role(slot) == Role::clock) return recorded(slot, facts);
  return fact->partial ? fact->range.join(recorded(slot, facts)) : fact->range;
}

Span Intervals::target(VarId variable, ExprId index, const Facts& facts) {
  const Span span = slots_->span(variable, index == none<ExprId> ? Range{} : value(index, facts));
  spend(span.last - span.first);
  return span;
}

Range Intervals::load(ExprId id, const Facts& facts) {
  const Expr& expr = model_->exprs[id];
  Range result = no_values;
  for (const Slot slot : target(expr.variable, expr.operands[0], facts))
    result = result.join(value_of(slot, facts));
  loaded_[index_of(id)] = loaded_[index_of(id)].join(result);
  return result;
}

Range Intervals::truth(const Expr& expr, const Facts& facts) {
  if (expr.op == Op::exists || expr.op == Op::forall) {
    Facts inside = facts;
    const Slot bound = slots_->span(expr.variable).first;
    inside.set({bound, declared(bound)});
    value(expr.operands[0], inside);
    return either_truth;
  }
  const Range a = value(expr.operands[0], facts);
  if (is_empty(a)) return no_values;
  if (expr.op == Op::logical_not) return {1 - a.high, 1 - a.low};
  if (expr.operands[1] == none<ExprId>) return either_truth;
  const Range b = value(expr.operands[1], facts);
  if (!is_comparison(expr.op)) {
    const std::int64_t decisive = expr.op == Op::logical_or;
    return meet(a, {decisive, decisive}).join(a.contains(1 - decisive) ? b : no_values);
  }
  if (is_empty(b)) return no_values;
  const auto possible = [&](bool wanted) { return !is_empty(satisfying(expr.op, wanted, a, b).first); };
  return {!possible(false), possible(true)};
}

Range Intervals::value(ExprId id, const Facts& facts) {
  spend(1);
  const Expr& expr = model_->exprs[id];
  if (expr.op == Op::constant) return {expr.value, expr.value};
  if (expr.op == Op::load) return load(id, facts);
  if (expr.op == Op::conditional) {
    Range result = no_values;
    const Range condition = value(expr.operands[0], facts);
    for (const bool wanted : {true, false}) {
      if (!condition.contains(wanted)) continue;
      const ExprId chosen = expr.operands[wanted ? 1 : 2];
      if (model_->exprs[chosen].op == Op::constant) {
        result = result.join(value(chosen, facts));
        continue;
      }
      spend(facts.known.size());
      Facts inside = facts;
      assume(expr.operands[0], wanted, inside);
      if (inside.reached) result = result.join(value(chosen, inside));
    }
    return result;
  }
  if (expr.sort == Sort::boolean) return truth(expr, facts);
  std::array<Range, 3> operands;
  for (std::size_t i = 0; i < operands.size() && expr.operands[i] != none<ExprId>; ++i) {
    operands[i] = value(expr.operands[i], facts);
    if (is_empty(operands[i])) return no_values;
  }
  return expr.sort == Sort::integer ? integer_range(*model_, expr, operands) : Range{};
}

void Intervals::restrict(ExprId id, Range range, Facts& facts) {
  if (!facts.reached) return;
  range = meet(range, value(id, facts));
  const Expr& expr = model_->exprs[id];
  if (is_empty(range)) {
    facts = Facts::unreached();
  } else if (expr.op == Op::load) {
    const Span span = target(expr.variable, expr.operands[0], facts);
    if (!span.exact) return;
    const Fact* old = facts.find(span.first);
    facts.set({span.first, range, old != nullptr && old->pending});
  } else if (expr.op == Op::wrap_signed || expr.op == Op::wrap_unsigned) {
    const bool keeps =
        expr.value <= 62 && Range::of_bits(static_cast<int>(expr.value), expr.op == Op::wrap_signed)
                                .contains(value(expr.operands[0], facts));
    if (keeps) restrict(expr.operands[0], range, facts);
  } else if (expr.op == Op::add || expr.op == Op::subtract) {
    const Range offset = value(expr.operands[1], facts);
    if (offset.low != offset.high || !offset.bounded()) return;
    restrict(expr.operands[0], shifted(range, expr.op == Op::add ? -offset.low : offset.low), facts);
  }
}

void Intervals::compare(const Expr& expr, bool wanted, Facts& facts) {
  const Range a = value(expr.operands[0], facts);
  const Range b = value(expr.operands[1], facts);
  if (is_empty(a) || is_empty(b)) {
    facts = Facts::unreached();
  } else if (is_small(model_->exprs[expr.operands[0]].sort)) {
    const auto [left, right] = satisfying(expr.op, wanted, a, b);
    if (left != a) restrict(expr.operands[0], left, facts);
    if (right != b) restrict(expr.operands[1], right, facts);
  }
}

void Intervals::assume(ExprId condition, bool wanted, Facts& facts) {
  if (!facts.reached) return;
  const Expr& expr = model_->exprs[condition];
  if (expr.op == Op::logical_not) {
    assume(expr.operands[0], !wanted, facts);
  } else if (expr.op == (wanted ? Op::logical_and : Op::logical_or)) {
    assume(expr.operands[0], wanted, facts);
    assume(expr.operands[1], wanted, facts);
  } else if (expr.op == Op::logical_and || expr.op == Op::logical_or) {
    spend(1 + facts.known.size());
    Facts second = facts;
    assume(expr.operands[0], wanted, facts);
    assume(expr.operands[1], wanted, second);
    facts.join(second);
  } else if (is_comparison(expr.op)) {
    compare(expr, wanted, facts);
  } else {
    restrict(condition, {wanted, wanted}, facts);
  }
}

}  // namespace trawl
