#include "worker/conformance/wording.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/term/print.hpp"
#include "worker/solver/formulas.hpp"
#include "worker/trace/spelling.hpp"

namespace trawl::conformance {
namespace {

bool is_lower_bound(Value formula) {
  return is(formula, TermKind::greater) || is(formula, TermKind::greater_equal);
}
bool is_upper_bound(Value formula) {
  return is(formula, TermKind::less) || is(formula, TermKind::less_equal);
}

/// Two bounds on one quantity are written as `1 <= x < 5`.
std::vector<std::string> conditions_of(std::vector<Value> formulas, const SymbolNames& names) {
  std::ranges::stable_partition(formulas, is_upper_bound);
  std::vector<std::pair<std::string, std::string>> texts;  // Each without its lower bound, and whole.
  for (std::size_t i = 0; i < formulas.size(); ++i) {
    const Value formula = formulas[i];
    const std::string text = to_string(formula, Sort::boolean, names);
    const auto lower = std::ranges::find_if(formulas, [&](Value other) {
      return is_upper_bound(formula) && is_lower_bound(other) && other.term()[0] == formula.term()[0];
    });
    if (lower == formulas.end()) {
      texts.emplace_back(text, is(formula, TermKind::disjunction) ? fmt::format("({})", text) : text);
      continue;
    }
    texts.emplace_back(text, fmt::format("{} {} {}", to_string(lower->term()[1], Sort::rational),
                                         is(*lower, TermKind::greater) ? "<" : "<=", text));
    formulas.erase(lower);
  }
  std::ranges::sort(texts);
  std::vector<std::string> conditions;
  conditions.reserve(texts.size());
  for (auto& [key, text] : texts) conditions.push_back(std::move(text));
  return conditions;
}

}  // namespace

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
  wording.conditions = conditions_of(std::move(formulas), name_of);
  return wording;
}

}  // namespace trawl::conformance
