#include "worker/solver/inclusion.hpp"

#include <algorithm>

#include "worker/solver/eliminate.hpp"
#include "worker/solver/formulas.hpp"

namespace trawl {
namespace {

constexpr int max_cases = 64;
/// Far above the numbers of a model's own bound variables.
constexpr std::uint32_t first_bound_number = 1U << 28;

/// A sort under which the two can be compared. At least one is not constant.
Sort common_sort(Value a, Value b) { return (a.is_constant() ? b : a).sort(); }

}  // namespace

Value never(Terms& terms, Value condition, std::vector<Value> hidden) {
  std::vector<Value> formulas;
  append_conjuncts(condition, formulas);
  // Definitions go first: they cost nothing, and the other rules multiply formulas.
  for (const bool defined_only : {true, false, false}) {
    std::erase_if(hidden, [&](Value symbol) {
      const auto defines = [&](Value formula) { return definition_in(terms, formula, symbol).has_value(); };
      if (defined_only && std::ranges::none_of(formulas, defines)) return false;
      const std::optional<Value> rest = eliminate(terms, formulas, symbol, max_cases);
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

Answer includes(Chain& chain, ValueSet outer, ValueSet inner) {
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
    if (wide.is_constant() && narrow.is_constant()) return Answer::no;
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
    const bool plain = mapped[i].is_constant() && wanted[i].is_constant();
    mapped[i] = plain ? Value::boolean(mapped[i] == wanted[i])
                      : terms.equal(mapped[i], wanted[i], common_sort(mapped[i], wanted[i]));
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
  const Answer escape =
      chain.satisfiable(inner.path, never(terms, terms.conjunction(open), hidden), Effort::with_z3);
  return escape == Answer::unknown ? escape : escape == Answer::no ? Answer::yes : Answer::no;
}

}  // namespace trawl
