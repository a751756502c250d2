#include "common/temporal/premises.hpp"

#include <algorithm>

#include "common/temporal/normal_form.hpp"

namespace trawl {
namespace {

void collect(Builder& builder, FormulaId id, std::vector<Predicate>& found) {
  if (id == none<FormulaId>) return;
  const Formula& formula = builder.model().formulas[id];
  if (formula.kind == Formula::Kind::implication) {
    const ExprId premise = state_condition(builder, formula.left);
    const bool known = std::ranges::count(found, premise, &Predicate::condition) > 0;
    if (premise != none<ExprId> && !known) {
      found.push_back({builder.model().formulas[formula.left].text, premise});
    }
  }
  collect(builder, formula.left, found);
  collect(builder, formula.right, found);
}

}  // namespace

std::vector<Predicate> premises(Model& model, FormulaId formula) {
  Builder builder(model);
  std::vector<Predicate> found;
  collect(builder, formula, found);
  return found;
}

}  // namespace trawl
