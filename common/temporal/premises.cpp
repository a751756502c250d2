#include "common/temporal/premises.hpp"

#include <algorithm>

#include "common/model/builder.hpp"

namespace trawl {
namespace {

/// The formula as an expression, or `none` if it speaks of time. Adds the premises inside it to `found`.
ExprId visit(Builder& builder, FormulaId id, std::vector<Predicate>& found) {
  const Formula& formula = builder.model().formulas[id];
  if (formula.kind == Formula::Kind::atom) return formula.atom;
  const ExprId left = visit(builder, formula.left, found);
  const ExprId right = formula.right == none<FormulaId> ? left : visit(builder, formula.right, found);
  if (formula.kind == Formula::Kind::implication && left != none<ExprId>) {
    const std::string& text = builder.model().formulas[formula.left].text;
    const bool known = std::ranges::any_of(found, [&](const Predicate& other) { return other.text == text; });
    if (!known) found.push_back({text, builder.convert(left, Sort::boolean)});
  }
  if (left == none<ExprId> || right == none<ExprId>) return none<ExprId>;
  switch (formula.kind) {
    case Formula::Kind::negation: return builder.negation(left);
    case Formula::Kind::conjunction: return builder.all({left, right});
    case Formula::Kind::disjunction: return builder.any({left, right});
    case Formula::Kind::implication: return builder.any({builder.negation(left), right});
    case Formula::Kind::equivalence:
      return builder.binary(Op::equal, builder.negation(left), builder.negation(right));
    default: return none<ExprId>;
  }
}

}  // namespace

std::vector<Predicate> premises(Model& model, FormulaId formula) {
  Builder builder(model);
  std::vector<Predicate> found;
  visit(builder, formula, found);
  return found;
}

}  // namespace trawl
