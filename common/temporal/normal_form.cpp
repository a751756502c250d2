#include "common/temporal/normal_form.hpp"

#include <algorithm>

namespace trawl {
namespace {

using Kind = NormalForm::Kind;

Kind dual(Kind kind) {
  switch (kind) {
    case Kind::conjunction: return Kind::disjunction;
    case Kind::disjunction: return Kind::conjunction;
    case Kind::until: return Kind::release;
    case Kind::release: return Kind::until;
    default: return kind;
  }
}

/// Equality but for sites, which differ between two mentions of `a[i]`.
bool alike(const Model& model, ExprId a, ExprId b) {
  if (a == b || a == none<ExprId> || b == none<ExprId>) return a == b;
  const Expr& x = model.exprs[a];
  const Expr& y = model.exprs[b];
  return x.op == y.op && x.variable == y.variable && x.value == y.value &&
         std::ranges::equal(x.operands, y.operands, [&](ExprId p, ExprId q) { return alike(model, p, q); });
}

}  // namespace

ExprId state_condition(Builder& builder, FormulaId id) {
  const Formula& formula = builder.model().formulas[id];
  if (formula.kind == Formula::Kind::atom) return builder.convert(formula.atom, Sort::boolean);
  if (formula.kind >= Formula::Kind::next) return none<ExprId>;
  const ExprId left = state_condition(builder, formula.left);
  if (left == none<ExprId>) return left;
  if (formula.kind == Formula::Kind::negation) return builder.negation(left);
  const ExprId right = state_condition(builder, formula.right);
  if (right == none<ExprId>) return right;
  switch (formula.kind) {
    case Formula::Kind::conjunction: return builder.all({left, right});
    case Formula::Kind::disjunction: return builder.any({left, right});
    case Formula::Kind::implication: return builder.any({builder.negation(left), right});
    default: return builder.binary(Op::equal, left, right);
  }
}

NormalForm::Id NormalForm::convert(FormulaId id, bool negated) {
  if (const auto known = converted_.find({id, negated}); known != converted_.end()) return known->second;
  const Formula& formula = builder_->model().formulas[id];
  Id result = none<Id>;
  if (formula.kind == Formula::Kind::negation) {
    result = convert(formula.left, !negated);
  } else if (const ExprId condition = state_condition(*builder_, id); condition != none<ExprId>) {
    result = literal(condition, formula.text, negated);
  } else {
    result = temporal(formula, negated);
  }
  return converted_[{id, negated}] = result;
}

NormalForm::Id NormalForm::temporal(const Formula& formula, bool negated) {
  const auto as = [&](Kind kind) { return negated ? dual(kind) : kind; };
  const Id left = convert(formula.left, negated != (formula.kind == Formula::Kind::implication));
  const Id right = formula.right == none<FormulaId> ? left : convert(formula.right, negated);
  switch (formula.kind) {
    case Formula::Kind::conjunction: return junction(as(Kind::conjunction), left, right);
    case Formula::Kind::disjunction:
    case Formula::Kind::implication: return junction(as(Kind::disjunction), left, right);
    case Formula::Kind::equivalence: {
      const Id first = junction(Kind::conjunction, convert(formula.left, false), right);
      const Id opposite = convert(formula.right, !negated);
      return junction(Kind::disjunction, first,
                      junction(Kind::conjunction, convert(formula.left, true), opposite));
    }
    case Formula::Kind::next:
      counts_steps_ = true;
      return nodes_[left].kind == Kind::constant ? left : add({Kind::next, 0, left});
    case Formula::Kind::always: return binder(as(Kind::release), constant(negated), left);
    case Formula::Kind::eventually: return binder(as(Kind::until), constant(!negated), left);
    case Formula::Kind::until: return binder(as(Kind::until), left, right);
    case Formula::Kind::weak_until:
      return binder(as(Kind::release), right, junction(as(Kind::disjunction), left, right));
    default: return binder(as(Kind::release), left, right);
  }
}

NormalForm::Id NormalForm::add(const Node& node) {
  const auto [entry, added] = ids_.try_emplace(node, Id{nodes_.size()});
  if (added) nodes_.add(node);
  return entry->second;
}

// A constant stays an atom of its own. It may be a variable that is never written, and a claim that it made
// block at once would hide the model's failed assertions.
NormalForm::Id NormalForm::literal(ExprId condition, const std::string& text, bool negated) {
  const bool is_constant = builder_->constant_value(condition).has_value();
  const ExprId opposite = builder_->negation(condition);
  const Model& model = builder_->model();
  for (std::uint32_t atom = 0; atom < atoms_.size(); ++atom) {
    if (is_constant && atoms_[atom].text != text) continue;
    if (alike(model, atoms_[atom].condition, condition)) return add({Kind::literal, 2 * atom + negated});
    if (alike(model, atoms_[atom].condition, opposite)) return add({Kind::literal, 2 * atom + !negated});
  }
  atoms_.push_back({text, condition});
  return add({Kind::literal, static_cast<std::uint32_t>(2 * (atoms_.size() - 1) + negated)});
}

bool NormalForm::is_unary(Kind kind, Id id) const {
  const Node& node = nodes_[id];
  return node.kind == kind && nodes_[node.left] == Node{Kind::constant, kind == Kind::until};
}

NormalForm::Id NormalForm::junction(Kind kind, Id left, Id right) {
  if (right < left) std::swap(left, right);
  const Node a = nodes_[left];
  const Node b = nodes_[right];
  const bool decisive = kind == Kind::disjunction;
  if (a.kind == Kind::constant) return (a.value != 0) == decisive ? left : right;
  if (b.kind == Kind::constant) return (b.value != 0) == decisive ? right : left;
  if (left == right) return left;
  if (a.kind == Kind::literal && b.kind == Kind::literal && a.value == (b.value ^ 1)) {
    return constant(decisive);
  }
  // `until` distributes over a disjunction on its right and a conjunction on its left; `release` is its dual.
  const Kind spreads = decisive ? Kind::until : Kind::release;
  if (a.kind == spreads && b.kind == spreads && a.left == b.left) {
    return binder(spreads, a.left, junction(kind, a.right, b.right));
  }
  if (a.kind == dual(spreads) && b.kind == a.kind && a.right == b.right) {
    return binder(a.kind, junction(kind, a.left, b.left), a.right);
  }
  // []<>f || []<>g is [](<>f || <>g), and dually.
  const auto in_the_limit = [&](Id id) {
    return is_unary(dual(spreads), id) && is_unary(spreads, nodes_[id].right);
  };
  if (in_the_limit(left) && in_the_limit(right))
    return binder(a.kind, a.left, junction(kind, a.right, b.right));
  return add({kind, 0, left, right});
}

NormalForm::Id NormalForm::binder(Kind kind, Id left, Id right) {
  const Node b = nodes_[right];
  if (b.kind == Kind::constant || left == right) return right;
  if (nodes_[left] == Node{Kind::constant, kind == Kind::release}) return right;
  if (is_unary(kind, right) || (b.kind == kind && b.left == left)) return right;
  // No prefix changes the truth of []<>f or <>[]f.
  if (is_unary(dual(kind), right) && is_unary(kind, b.right)) return right;
  return add({kind, 0, left, right});
}

}  // namespace trawl
