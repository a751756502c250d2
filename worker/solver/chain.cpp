#include "worker/solver/chain.hpp"

#include <algorithm>
#include <bit>
#include <iterator>

#include "worker/solver/differences.hpp"
#include "worker/solver/formulas.hpp"
#include "worker/solver/linearize.hpp"

namespace trawl {
namespace {

/// Simplex deals better with many cases, since it stops at the first solution.
constexpr int max_zone_cases = 4;
constexpr int tail_length = 16;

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

  const bool is_long = effort == Effort::with_z3 && path.size() > RunningSolution::many_symbols &&
                       symbols_end(guard) > RunningSolution::many_symbols;
  if (is_long && refuted_by_tail(path, guard)) return Answer::no;
  if (is_long && running_.extend(path, guard)) return Answer::yes;

  question_.assign(path.begin(), path.end());
  question_.resize(move_linked_to_front(terms_, {&guard, 1}, question_));
  if (bounds_free_symbol(question_, guard)) return Answer::yes;
  append_conjuncts(guard, question_);
  if (const Answer answer = by_zone(); answer != Answer::unknown) return answer;

  AnswerCache::Entry& entry = cache_.entry(question_);
  if (!entry.own) entry.own = decide_linear(terms_, question_);
  if (entry.own != Answer::unknown || effort == Effort::own) return *entry.own;
  if (entry.z3) return *entry.z3;
  Valuation solution;
  entry.z3 = z3_.decide(question_, is_long ? &solution : nullptr);
  if (is_long && entry.z3 == Answer::yes) running_.adopt(question_, solution);
  return *entry.z3;
}

// A guard that fails mostly does so for what was assumed last.
bool Chain::refuted_by_tail(std::span<const Value> path, Value guard) {
  const auto is_short = [](Value formula) { return std::popcount(symbol_bits(formula)) <= tail_length; };
  if (!is_short(guard)) return false;
  std::vector<Value> tail;
  std::ranges::copy_if(path.last(tail_length), std::back_inserter(tail), is_short);
  return satisfiable(tail, guard, Effort::own) == Answer::no;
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
