#include "worker/conformance/cases.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "worker/solver/formulas.hpp"

namespace trawl::conformance {
namespace {

constexpr std::int64_t most_valuations = 4096;
constexpr std::size_t most_cases = 256;

struct Digit {
  Value symbol;
  std::int64_t low;
  std::int64_t high;
  std::int64_t now;
};

std::optional<Digit> digit_of(Value symbol, std::span<const Value> path) {
  if (symbol.sort() == Sort::boolean) return Digit{symbol, 0, 1, 0};
  if (symbol.sort() != Sort::integer) return std::nullopt;
  std::int64_t low = -Value::max_small;
  std::int64_t high = Value::max_small;
  for (const Value formula : path) {
    const std::optional<TermKind> kind = atom_kind(formula);
    if (!kind || formula.term()[0] != symbol || !formula.term()[1].is_small()) continue;
    const std::int64_t bound = formula.term()[1].as_small();
    if (kind == TermKind::equal || kind == TermKind::greater_equal) low = std::max(low, bound);
    if (kind == TermKind::equal || kind == TermKind::less_equal) high = std::min(high, bound);
  }
  if (low == -Value::max_small || high == Value::max_small || high < low || high - low >= most_valuations)
    return std::nullopt;
  return Digit{symbol, low, high, low};
}

std::vector<Digit> digits_of(Terms& terms, const Context& state) {
  std::vector<Value> symbols;
  for (const Value& cell : state.cells) {
    if (cell.is_term() && !cell.is_constant() && !cell.term().linear)
      terms.collect_symbols({&cell, 1}, symbols);
  }
  std::vector<Digit> digits;
  std::int64_t valuations = 1;
  for (const Value symbol : symbols) {
    const std::optional<Digit> digit = digit_of(symbol, state.path);
    if (!digit) return {};
    valuations *= digit->high - digit->low + 1;
    if (valuations > most_valuations) return {};
    digits.push_back(*digit);
  }
  return digits;
}

bool advance(std::vector<Digit>& digits) {
  for (Digit& digit : digits) {
    if (++digit.now <= digit.high) return true;
    digit.now = digit.low;
  }
  return false;
}

}  // namespace

std::vector<Context> cases_of(Terms& terms, const Context& state) {
  std::vector<Digit> digits = digits_of(terms, state);
  if (digits.empty()) return {};
  const std::function<Value(Value)> image = [&](Value symbol) {
    const auto digit = std::ranges::find(digits, symbol, &Digit::symbol);
    return digit == digits.end() ? symbol : Value::small(digit->now);
  };
  std::vector<Context> cases;
  std::set<std::vector<std::uint64_t>> known;
  Context next = state;
  std::vector<Value> formulas;
  std::vector<std::uint64_t> key;
  do {
    formulas = state.path;
    terms.substitute(formulas, image);
    if (std::ranges::any_of(formulas, &Value::is_false)) continue;
    next.path.clear();
    for (const Value formula : formulas) append_conjuncts(formula, next.path);
    next.cells = state.cells;
    terms.substitute(next.cells, image);
    key.clear();
    for (const Value value : next.cells) key.push_back(value.bits());
    for (const Value formula : next.path) key.push_back(formula.bits());
    if (!known.insert(key).second) continue;
    if (cases.size() == most_cases) return {};
    cases.push_back(next);
  } while (advance(digits));
  return cases;
}

}  // namespace trawl::conformance
