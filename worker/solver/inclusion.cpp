#include "worker/solver/inclusion.hpp"

#include <algorithm>

#include "worker/solver/eliminate.hpp"
#include "worker/solver/formulas.hpp"

namespace trawl {
namespace {

constexpr int max_cases = 64;
/// Far above the numbers of a model's own bound variables.
constexpr std::uint32_t first_bound_number = 1U << 28;

/// Eliminates an integer that an equality fixes at a value which need not be whole. The result holds a
/// remainder, which would block the other rules, but it needs no quantifier.
std::optional<Value> eliminate_by_division(Terms& terms, std::span<const Value> formulas, Value symbol) {
  for (const Value formula : formulas) {
    if (symbol.sort() != Sort::integer || !is(formula, TermKind::equal)) continue;
    const Term& atom = formula.term();
    const std::optional<Value> coefficient = coefficient_of(terms, atom[0], symbol);
    if (!coefficient) continue;
    const Value exact = isolate(terms, atom[0], symbol, *coefficient, atom[1]);
    const Value whole =
        atom[0].sort() == Sort::integer
            ? terms.apply(Op::divide, Sort::integer, terms.multiply(exact, *coefficient), *coefficient)
            : terms.apply(Op::truncate, Sort::rational, exact, Value());
    return replace_symbol(terms, terms.conjunction(formulas), symbol, whole);
  }
  return std::nullopt;
}

enum class Round : std::uint8_t { definitions, bounds, divisions };

std::optional<Value> eliminate_in(Round round, Terms& terms, std::span<const Value> formulas, Value symbol) {
  const auto defines = [&](Value formula) { return definition_in(terms, formula, symbol).has_value(); };
  if (round == Round::definitions && std::ranges::none_of(formulas, defines)) return std::nullopt;
  const std::optional<Value> rest = eliminate(terms, formulas, symbol, max_cases);
  return rest || round != Round::divisions ? rest : eliminate_by_division(terms, formulas, symbol);
}

}  // namespace

Value never(Terms& terms, Value condition, std::vector<Value> hidden) {
  std::vector<Value> formulas;
  append_conjuncts(condition, formulas);
  // Definitions go first: they cost nothing, and the other rules multiply formulas.
  for (const Round round : {Round::definitions, Round::bounds, Round::divisions}) {
    std::erase_if(hidden, [&](Value symbol) {
      const std::optional<Value> rest = eliminate_in(round, terms, formulas, symbol);
      if (rest) {
        formulas.clear();
        append_conjuncts(*rest, formulas);
      }
      return rest.has_value();
    });
  }
  const std::span<const Value> all(formulas);
  const std::size_t linked = move_linked_to_front(terms, hidden, formulas);
  Value body = terms.conjunction(all.first(linked));
  std::uint32_t number = first_bound_number;
  for (const Value symbol : hidden) {
    const Value bound = Value::bound(number++, symbol.sort());
    body = terms.quantified(TermKind::exists, bound, replace_symbol(terms, body, symbol, bound));
  }
  return terms.negation(terms.both(terms.conjunction(all.subspan(linked)), body));
}

Answer includes(Chain& chain, ValueSet outer, ValueSet inner, Effort effort) {
  Terms& terms = chain.terms();
  // A cell that is a symbol of the outer set tells which value that symbol must take.
  std::vector<std::pair<Value, Value>> images;
  const auto image = [&](Value symbol) {
    return std::ranges::find(images, symbol, &std::pair<Value, Value>::first);
  };
  std::vector<Value> mapped;
  std::vector<Value> wanted;
  for (std::size_t i = 0; i < outer.cells.size(); ++i) {
    const Value wide = outer.cells[i];
    const Value narrow = inner.cells[i];
    if (wide == narrow) continue;
    if (wide.is_constant()) {
      const Value differs = terms.negation(terms.equal(wide, narrow, narrow.sort()));
      if (chain.satisfiable(inner.path, differs, Effort::own) == Answer::yes) return Answer::no;
    }
    if (wide.is_symbol() && image(wide) == images.end() &&
        (wide.sort() != Sort::integer || narrow.sort() == Sort::integer)) {
      images.emplace_back(wide, narrow);
    } else {
      mapped.push_back(wide);
      wanted.push_back(narrow);
    }
  }
  mapped.insert(mapped.end(), outer.path.begin(), outer.path.end());
  std::vector<Value> hidden;
  terms.substitute(mapped, [&](Value symbol) {
    if (const auto found = image(symbol); found != images.end()) return found->second;
    if (std::ranges::find(hidden, symbol) == hidden.end()) hidden.push_back(symbol);
    return symbol;
  });
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    mapped[i] = terms.equal(mapped[i], wanted[i], (mapped[i].is_constant() ? wanted[i] : mapped[i]).sort());
  }
  if (std::ranges::any_of(mapped, &Value::is_false)) return Answer::no;

  // Most pairs fail on some plain formula, which is far cheaper to find than to eliminate anything.
  std::vector<Value> open;
  for (const Value formula : mapped) {
    const bool plain =
        std::ranges::none_of(hidden, [&](Value symbol) { return mentions(terms, formula, symbol); });
    if (plain && std::ranges::find(inner.path, formula) != inner.path.end()) continue;
    const Answer escape =
        plain ? chain.satisfiable(inner.path, terms.negation(formula), Effort::own) : Answer::unknown;
    if (escape == Answer::yes) return Answer::no;
    if (escape == Answer::unknown) open.push_back(formula);
  }
  const Answer escape = chain.satisfiable(inner.path, never(terms, terms.conjunction(open), hidden), effort);
  return escape == Answer::unknown ? escape : escape == Answer::no ? Answer::yes : Answer::no;
}

}  // namespace trawl
