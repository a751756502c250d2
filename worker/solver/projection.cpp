#include "worker/solver/projection.hpp"

#include <algorithm>
#include <utility>

#include "worker/solver/eliminate.hpp"
#include "worker/solver/formulas.hpp"

namespace trawl {
namespace {

constexpr int max_cases = 16;
/// A dead symbol is kept if the formula without it has more atoms than this, and more than before.
constexpr int max_atoms = 64;
/// Longer paths are not searched for redundancy, which takes a question for each formula.
constexpr std::size_t max_simplified = 200;

/// Stops counting a little past `limit`.
int count_atoms(std::span<const Value> formulas, int limit) {
  int count = 0;
  for (const Value formula : formulas) {
    if (count > limit) break;
    count += is_connective(formula) ? count_atoms(formula.term().parts(), limit - count) : 1;
  }
  return count;
}

bool contains(const std::vector<Value>& values, Value value) {
  return std::ranges::find(values, value) != values.end();
}

class Normalizer {
 public:
  Normalizer(Chain& chain, std::span<Value> cells, std::vector<Value>& path)
      : chain_(chain), terms_(chain.terms()), cells_(cells), path_(path) {}

  void run() {
    do {
      while (apply_definition()) {
      }
      name_cells();
      eliminate_dead();
    } while (expose_equality());
    simplify_path();
  }

 private:
  void substitute(Value symbol, Value image) {
    for (Value& cell : cells_) cell = replace_symbol(terms_, cell, symbol, image);
    for (const Value formula : std::exchange(path_, {})) {
      append_conjuncts(replace_symbol(terms_, formula, symbol, image), path_);
    }
  }

  std::vector<Value> symbols_of(std::span<const Value> values) {
    std::vector<Value> symbols;
    terms_.collect_symbols(values, symbols);
    return symbols;
  }

  bool apply_definition() {
    for (const Value formula : path_) {
      if (formula.is_term() && formula.term().kind != TermKind::equal &&
          formula.term().kind != TermKind::negation && formula.term().kind != TermKind::same_text) {
        continue;
      }
      for (const Value symbol : symbols_of({&formula, 1})) {
        if (const std::optional<Value> value = definition_in(terms_, formula, symbol)) {
          return substitute(symbol, *value), true;
        }
      }
    }
    return false;
  }

  /// Changes the basis: where a cell is `s + rest` and no earlier cell is `s`, `s` comes to mean the whole
  /// sum.
  void name_cells() {
    std::vector<Value> named;
    for (const Value& cell : cells_) {
      if (is(cell, TermKind::sum)) {
        const Term& sum = cell.term();
        for (std::uint32_t i = sum.addends(); i-- > 0;) {
          const Value symbol = sum.factor(i);
          if (!symbol.is_symbol() || contains(named, symbol)) continue;
          if (const std::optional<Value> old = solve_for(terms_, cell, symbol, symbol)) {
            substitute(symbol, *old);
            break;
          }
        }
      }
      if (cell.is_symbol()) named.push_back(cell);
    }
  }

  void eliminate_dead() {
    drop_unlinked(terms_, cells_, path_);
    std::vector<Value> symbols = symbols_of(cells_);
    const std::size_t live = symbols.size();
    terms_.collect_symbols(path_, symbols);
    for (std::size_t i = symbols.size(); i-- > live;) {
      const std::optional<Value> rest = eliminate(terms_, path_, symbols[i], max_cases);
      if (!rest) continue;
      const int limit = std::max(max_atoms, count_atoms(path_, 16 * max_atoms));
      if (count_atoms({&*rest, 1}, limit) > limit) continue;
      const std::size_t before = path_.size();
      path_.clear();
      append_conjuncts(*rest, path_);
      if (path_.size() > before && i > live) simplify_path();
    }
    drop_unlinked(terms_, cells_, path_);
  }

  /// Finds an inequality that the path leaves no room in, and that fixes a symbol.
  bool expose_equality() {
    if (path_.size() > max_simplified) return false;
    std::vector<Value> equalities;
    std::vector<Value> with_room;
    for (const Value formula : path_) {
      const Value strict = without_boundary(terms_, formula);
      if (strict == formula) continue;
      equalities.push_back(terms_.compare(TermKind::equal, formula.term()[0], formula.term()[1]));
      with_room.push_back(strict);
    }
    if (chain_.satisfiable(path_, terms_.conjunction(with_room), Effort::own) != Answer::yes) {
      for (const Value equality : equalities) {
        if (chain_.implied(path_, equality) && !contains(path_, equality)) path_.push_back(equality);
      }
    }
    return apply_definition();
  }

  void simplify_path() {
    if (count_atoms(path_, max_simplified) > static_cast<int>(max_simplified)) return;
    const Value whole = simplified({}, terms_.conjunction(path_));
    path_.clear();
    append_conjuncts(whole, path_);
  }

  /// Equivalent to `formula` where `context` holds.
  Value simplified(std::vector<Value> context, Value formula) {
    const bool all = !is(formula, TermKind::disjunction);
    if (all && !is(formula, TermKind::conjunction)) {
      return chain_.implied(context, formula) ? Value::boolean(true) : formula;
    }
    if (!all && chain_.implied(context, formula)) return Value::boolean(true);
    std::vector<Value> parts(formula.term().parts().begin(), formula.term().parts().end());
    const std::size_t shared = context.size();
    for (std::size_t i = parts.size(); i-- > 0;) {
      // A part matters only where the other parts leave the question open.
      context.resize(shared);
      for (std::size_t other = 0; other < parts.size(); ++other) {
        if (other != i) append_conjuncts(all ? parts[other] : terms_.negation(parts[other]), context);
      }
      if (!all && chain_.satisfiable(context, parts[i], Effort::own) == Answer::no) {
        parts[i] = Value::boolean(false);
      } else {
        if (!all) context.resize(shared);
        parts[i] = simplified(context, parts[i]);
      }
    }
    return all ? terms_.conjunction(parts) : terms_.disjunction(parts);
  }

  Chain& chain_;
  Terms& terms_;
  std::span<Value> cells_;
  std::vector<Value>& path_;
};

}  // namespace

void drop_unlinked(Terms& terms, std::span<const Value> cells, std::vector<Value>& path) {
  if (!path.empty()) path.resize(move_linked_to_front(terms, cells, path));
}

void normalize(Chain& chain, std::span<Value> cells, std::vector<Value>& path) {
  drop_unlinked(chain.terms(), cells, path);
  if (std::ranges::all_of(cells, &Value::is_constant)) return;
  Normalizer(chain, cells, path).run();
  // Only a path that the solver left open can turn out false, and to keep its node is safe.
  std::erase(path, Value::boolean(false));
}

}  // namespace trawl
