#include "coordinator/testing/generation/projector.hpp"

#include <algorithm>

#include "worker/solver/eliminate.hpp"
#include "worker/solver/formulas.hpp"

namespace trawl::testing {
namespace {

constexpr int most_cases = 64;

}  // namespace

bool Projector::possible(std::span<const Value> known, Value formula) {
  return formula.is_true() || (!formula.is_false() && solver_.satisfiable(known, formula) != Answer::no);
}

std::vector<Value> Projector::symbols_among(std::span<const Value> formulas, const Symbols& wanted) {
  std::vector<Value> symbols;
  terms_.collect_symbols(formulas, symbols);
  std::erase_if(symbols, [&](Value symbol) { return !wanted(symbol); });
  return symbols;
}

std::vector<Value> Projector::reduce(std::vector<Value> formulas, const Symbols& doomed) {
  for (const Value formula : std::exchange(formulas, {})) append_conjuncts(formula, formulas);
  // Definitions go first, since pairing bounds multiplies them.
  for (const bool only_defined : {true, true, false}) {
    for (const Value symbol : symbols_among(formulas, doomed)) {
      const auto own = std::ranges::stable_partition(
          formulas, [&](Value formula) { return !mentions(terms_, formula, symbol); });
      const auto defines = [&](Value formula) { return definition_in(terms_, formula, symbol).has_value(); };
      if (own.empty() || (only_defined && std::ranges::none_of(own, defines))) continue;
      const std::optional<Value> rest = eliminate(terms_, {own.begin(), own.end()}, symbol, most_cases);
      if (!rest) continue;
      formulas.erase(own.begin(), own.end());
      append_conjuncts(*rest, formulas);
    }
  }
  return formulas;
}

Value Projector::exists(std::vector<Value> formulas, const Symbols& doomed) {
  formulas = reduce(std::move(formulas), doomed);
  for (const Value symbol : symbols_among(formulas, doomed)) {
    const auto own = std::ranges::stable_partition(
        formulas, [&](Value formula) { return !mentions(terms_, formula, symbol); });
    const Value bound = Value::bound(first_bound_ + symbol.number(), symbol.sort());
    const Value body = replace_symbol(terms_, terms_.conjunction({own.begin(), own.end()}), symbol, bound);
    formulas.erase(own.begin(), own.end());
    formulas.push_back(terms_.quantified(TermKind::exists, bound, body));
  }
  return terms_.conjunction(formulas);
}

Value Projector::simplified(Value formula, std::vector<Value> known) {
  if (!possible(known, formula)) return Value::boolean(false);
  if (!possible(known, terms_.negation(formula))) return Value::boolean(true);
  if (!is_connective(formula)) return formula;
  // Each part matters only where the others leave the answer open.
  const bool conjoins = is(formula, TermKind::conjunction);
  std::vector<Value> parts(formula.term().parts().begin(), formula.term().parts().end());
  const std::size_t shared = known.size();
  for (Value& part : parts) {
    part = [&, original = std::exchange(part, Value::boolean(conjoins))] {
      const Value others = conjoins ? terms_.conjunction(parts) : terms_.negation(terms_.disjunction(parts));
      known.resize(shared);
      if (!possible(known, others)) return Value::boolean(conjoins);
      if (!conjoins && !possible(known, terms_.both(others, original))) return Value::boolean(false);
      if (conjoins) append_conjuncts(others, known);
      return simplified(original, known);
    }();
  }
  return conjoins ? terms_.conjunction(parts) : terms_.disjunction(parts);
}

}  // namespace trawl::testing
