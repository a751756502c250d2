#include "worker/solver/solver.hpp"

#include <algorithm>

#include "worker/solver/chain.hpp"
#include "worker/solver/formulas.hpp"
#include "worker/solver/inclusion.hpp"
#include "worker/solver/projection.hpp"

namespace trawl {

struct Solver::Parts {
  Parts(const Model& /*model*/, Terms& terms) : terms(terms), chain(terms) {}

  Answer counted(Answer answer) {
    unknown += answer == Answer::unknown ? 1 : 0;
    return answer;
  }

  Terms& terms;
  Chain chain;
  std::uint64_t guards = 0;
  std::uint64_t z3_guards = 0;
  std::uint64_t unknown = 0;
};

Solver::Solver(const Model& model, Terms& terms) : parts_(std::make_unique<Parts>(model, terms)) {}
Solver::~Solver() = default;

Answer Solver::satisfiable(std::span<const Value> path, Value guard) {
  const std::uint64_t asked = parts_->chain.z3().questions();
  const Answer answer = parts_->chain.satisfiable(path, guard, Effort::with_z3);
  ++parts_->guards;
  parts_->z3_guards += parts_->chain.z3().questions() - asked;
  return parts_->counted(answer);
}

std::optional<Valuation> Solver::solve(std::span<const Value> formulas) {
  Valuation solution;
  if (std::ranges::all_of(formulas, &Value::is_true)) return solution;
  if (parts_->counted(parts_->chain.z3().decide(formulas, &solution)) != Answer::yes) return std::nullopt;
  return solution;
}

void Solver::project(std::span<Value> cells, std::vector<Value>& path, Merge merge) {
  if (merge == Merge::none) return drop_unlinked(parts_->terms, cells, path);
  normalize(parts_->chain, cells, path);
}

Answer Solver::includes(ValueSet outer, ValueSet inner) {
  return parts_->counted(trawl::includes(parts_->chain, outer, inner));
}

Answer Solver::avoidable(std::span<const Value> path, Value guard, std::span<const Value> conditions,
                         std::uint32_t first_fresh) {
  Terms& terms = parts_->terms;
  // Conditions that are in fact always met are common, and spare the work on the rest.
  std::vector<Value> stuck{guard};
  for (const Value condition : conditions) {
    std::vector<Value> hidden;
    terms.collect_symbols({&condition, 1}, hidden);
    std::erase_if(hidden, [&](Value symbol) { return symbol.number() < first_fresh; });
    stuck.push_back(never(terms, condition, std::move(hidden)));
    if (stuck.back().is_false()) return Answer::no;
  }
  return parts_->counted(parts_->chain.satisfiable(path, terms.conjunction(stuck), Effort::with_z3));
}

void Solver::count(Counters& counters) const {
  counters["solver.guards"] += parts_->guards;
  counters["solver.z3_guards"] += parts_->z3_guards;
  counters["solver.z3_questions"] += parts_->chain.z3().questions();
  counters["solver.z3_microseconds"] += parts_->chain.z3().microseconds();
  counters["solver.unknown"] += parts_->unknown;
}

}  // namespace trawl
