#include "worker/conformance/wording.hpp"

#include <algorithm>

#include "common/term/print.hpp"
#include "worker/solver/formulas.hpp"
#include "worker/trace/spelling.hpp"

namespace trawl::conformance {

Slot value_slot(const Model& model, EventId event, std::size_t index, std::string name) {
  Slot slot{.name = std::move(name), .enumeration = enumeration_of(model.events[event], index)};
  for (const Stmt& stmt : model.stmts) {
    if (stmt.kind == StmtKind::observe && EventId{stmt.id} == event && index < stmt.exprs.size())
      slot.sort = model.exprs[stmt.exprs[index]].sort;
  }
  return slot;
}

Wording put_in_words(StepRunner& runner, const std::vector<Slot>& slots, std::vector<Value> values,
                     std::span<const Value> path) {
  std::vector<Value> formulas;
  for (const Value formula : path) append_conjuncts(formula, formulas);
  runner.plain_solver().project(values, formulas, Merge::equal);
  std::vector<Value> others;
  const SymbolNames name_of = [&](Value symbol) {
    if (const auto found = std::ranges::find(values, symbol); found != values.end())
      return slots[found - values.begin()].name;
    if (std::ranges::count(others, symbol) == 0) others.push_back(symbol);
    return "hidden" + std::to_string(std::ranges::find(others, symbol) - others.begin() + 1);
  };
  Wording wording;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Slot& slot = slots[i];
    if (slot.is_delay && values[i].is_symbol())
      std::erase(formulas, runner.terms().compare(TermKind::greater_equal, values[i], Value()));
    wording.values.push_back(values[i].is_constant()
                                 ? spelled(runner.watched().model, values[i], slot.sort, slot.enumeration)
                                 : to_string(values[i], slot.sort, name_of));
  }
  for (const Value formula : formulas) {
    const std::string text = to_string(formula, Sort::boolean, name_of);
    wording.conditions.push_back(is(formula, TermKind::disjunction) ? "(" + text + ")" : text);
  }
  std::ranges::sort(wording.conditions);
  return wording;
}

}  // namespace trawl::conformance
