#include "worker/solver/linear_search.hpp"

#include <algorithm>

#include "worker/solver/tableau.hpp"

namespace trawl::linear {
namespace {

constexpr int max_cases = 2000;
/// Branching on an unbounded integer need not end.
constexpr int max_integer_depth = 16;

/// Solves the convex part, and splits only on what that solution breaks: a disjunction, a disequality, or
/// an integer that is not whole.
class Search {
 public:
  explicit Search(Point* near) : near_(near) {}

  /// True if a solution was found.
  bool attempt(Tableau tableau, const Formula& formula, int integer_depth) {
    if (++cases_ > max_cases) throw TooLarge();
    const std::size_t before = postponed_.size();
    const bool found = assume(tableau, formula) && split(tableau, integer_depth);
    postponed_.resize(before);
    return found;
  }
  [[nodiscard]] bool complete() const { return complete_; }

 private:
  bool assume(Tableau& tableau, const Formula& formula) {
    if (formula.kind == Formula::Kind::all) {
      return std::ranges::all_of(formula.parts, [&](const Formula& part) { return assume(tableau, part); });
    }
    if (formula.kind == Formula::Kind::atom && formula.atom.relation != Relation::unequal) {
      return tableau.add(formula.atom);
    }
    postponed_.push_back(&formula);
    return true;
  }

  static bool holds(const Tableau& tableau, const Formula& formula) {
    if (formula.kind == Formula::Kind::atom) return tableau.satisfies(formula.atom);
    const auto part_holds = [&](const Formula& part) { return holds(tableau, part); };
    return formula.kind == Formula::Kind::all ? std::ranges::all_of(formula.parts, part_holds)
                                              : std::ranges::any_of(formula.parts, part_holds);
  }

  bool split(const Tableau& tableau, int integer_depth) {
    const auto with = [&](const Formula& formula) { return attempt(tableau, formula, integer_depth); };
    // Latest first, so that a case is worked out before its disjunction is looked at again.
    for (std::size_t i = postponed_.size(); i-- > 0;) {
      const Formula& formula = *postponed_[i];
      if (holds(tableau, formula)) continue;
      if (formula.kind == Formula::Kind::any) return std::ranges::any_of(formula.parts, with);
      const Sum& sum = formula.atom.sum;
      return with(Formula::of({sum, Relation::below})) ||
             with(Formula::of({combine(-1, sum, 0, {}), Relation::below}));
    }
    const std::optional<Constraint> cut = tableau.fractional();
    if (!cut && near_ != nullptr) *near_ = tableau.point();
    if (!cut) return true;
    if (++integer_depth > max_integer_depth) return complete_ = false;
    const Formula down = Formula::of(*cut);
    return with(down) || with(down.negated());
  }

  Point* near_;
  std::vector<const Formula*> postponed_;
  int cases_ = 0;
  bool complete_ = true;
};

}  // namespace

std::optional<bool> satisfiable(const Formula& formula, Point* near) {
  std::vector<Var> vars;
  formula.for_each_var([&](Var var) {
    const auto place = std::ranges::lower_bound(vars, var);
    if (place == vars.end() || *place != var) vars.insert(place, var);
  });
  Search search(near);
  if (search.attempt(Tableau(vars), formula, 0)) return true;
  return search.complete() ? std::optional(false) : std::nullopt;
}

}  // namespace trawl::linear
