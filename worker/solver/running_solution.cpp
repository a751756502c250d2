#include "worker/solver/running_solution.hpp"

#include <algorithm>

#include "worker/solver/formulas.hpp"
#include "worker/solver/linearize.hpp"

namespace trawl {
namespace {

/// How many of the youngest symbols a repair may change, in each attempt.
constexpr std::uint32_t windows[] = {1, 4, 16, 48};
constexpr std::size_t most_repaired_formulas = 400;

}  // namespace

void RunningSolution::forget() {
  generation_ = terms_.generation();
  solved_.clear();
  ends_.clear();
  bindings_.clear();
}

// After a step back, a number may be that of a symbol of another sort.
Value RunningSolution::value_of(Value symbol) const {
  const bool bound = symbol.number() < bindings_.size() && bindings_[symbol.number()].symbol == symbol;
  return bound ? bindings_[symbol.number()].value : Value();
}

void RunningSolution::bind(std::span<const Value> formulas, const Valuation& solution) {
  std::vector<Value> symbols;
  terms_.collect_symbols(formulas, symbols);
  for (const Value symbol : symbols) {
    if (bindings_.size() <= symbol.number()) bindings_.resize(symbol.number() + 1);
    const auto found = solution.find(symbol.number());
    bindings_[symbol.number()] = {symbol, found == solution.end() ? Value() : found->second};
  }
}

bool RunningSolution::extend(std::span<const Value> path, Value guard) {
  if (generation_ != terms_.generation()) forget();
  const std::size_t kept = std::ranges::mismatch(path, solved_).in1 - path.begin();
  solved_.resize(kept);
  ends_.resize(kept);
  std::vector<Value> added(path.begin() + static_cast<std::ptrdiff_t>(kept), path.end());
  append_conjuncts(guard, added);
  return std::ranges::all_of(added, [&](Value formula) { return add(formula); });
}

bool RunningSolution::add(Value formula) {
  const std::uint32_t end = symbols_end(formula);
  solved_.push_back(formula);
  ends_.push_back(std::max(end, ends_.empty() ? 0 : ends_.back()));
  if (terms_.substitute(formula, [&](Value symbol) { return value_of(symbol); }).is_true()) return true;
  for (const std::uint32_t window : windows) {
    if (repair(end - std::min(end, window))) return true;
    if (window >= end) break;
  }
  solved_.pop_back();
  ends_.pop_back();
  return false;
}

/// Solves for the symbols from `first_free` on, with the older ones as they are.
bool RunningSolution::repair(std::uint32_t first_free) {
  std::vector<Value> touched(solved_.begin() + (std::ranges::upper_bound(ends_, first_free) - ends_.begin()),
                             solved_.end());
  if (touched.empty() || touched.size() > most_repaired_formulas) return false;
  terms_.substitute(touched,
                    [&](Value symbol) { return symbol.number() < first_free ? value_of(symbol) : symbol; });
  const std::optional<Valuation> solution = solve_linear(terms_, touched);
  if (solution) bind(touched, *solution);
  return solution.has_value();
}

void RunningSolution::adopt(std::span<const Value> formulas, const Valuation& solution) {
  solved_.clear();
  ends_.clear();
  bind(formulas, solution);
}

std::optional<Valuation> RunningSolution::solve(std::span<const Value> formulas) {
  forget();
  if (!extend(formulas, Value::boolean(true))) return std::nullopt;
  Valuation valuation;
  for (std::uint32_t number = 0; number < bindings_.size(); ++number) {
    if (bindings_[number].symbol.is_symbol())
      valuation.emplace_hint(valuation.end(), number, bindings_[number].value);
  }
  return valuation;
}

}  // namespace trawl
