#include "worker/solver/chain.hpp"

#include <algorithm>

#include "worker/solver/differences.hpp"
#include "worker/solver/formulas.hpp"
#include "worker/solver/linearize.hpp"

namespace trawl {
namespace {

/// Simplex deals better with many cases, since it stops at the first solution.
constexpr int max_zone_cases = 4;

/// Whether the guard is an inequality on a symbol that is younger than all of the path, and so still free.
bool bounds_free_symbol(std::span<const Value> path, Value guard) {
  if (!guard.is_term()) return path.empty();
  const Term& term = guard.term();
  return is_atom(term.kind) && term.linear && (term.kind != TermKind::equal || term[0].is_symbol()) &&
         std::ranges::all_of(path, [&](Value formula) { return symbols_end(formula) < term.symbols_end; });
}

}  // namespace

Answer Chain::satisfiable(std::span<const Value> path, Value guard, Effort effort) {
  if (guard.is_small()) return guard.is_true() ? Answer::yes : Answer::no;
  if (bounds_free_symbol(path, guard) || std::ranges::find(path, guard) != path.end()) return Answer::yes;

  question_.assign(path.begin(), path.end());
  question_.resize(move_linked_to_front(terms_, {&guard, 1}, question_));
  if (bounds_free_symbol(question_, guard)) return Answer::yes;
  append_conjuncts(guard, question_);
  if (const Answer answer = by_zone(); answer != Answer::unknown) return answer;

  AnswerCache::Entry& entry = cache_.entry(question_);
  if (!entry.own) entry.own = decide_linear(terms_, question_);
  if (entry.own != Answer::unknown || effort == Effort::own) return *entry.own;
  if (!entry.z3) entry.z3 = z3_.decide(question_);
  return *entry.z3;
}

Answer Chain::by_zone() const {
  Differences differences;
  // The guard is at the end, and the likeliest part not to fit.
  if (!std::all_of(question_.rbegin(), question_.rend(),
                   [&](Value part) { return differences.admit(part); })) {
    return Answer::unknown;
  }
  const std::optional<std::vector<Zone>> zones = differences.zones(question_, max_zone_cases);
  return !zones ? Answer::unknown : zones->empty() ? Answer::no : Answer::yes;
}

}  // namespace trawl
