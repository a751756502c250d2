#include "worker/solver/solver.hpp"

#include <algorithm>

#include "worker/solver/chain.hpp"
#include "worker/solver/clock_zones.hpp"
#include "worker/solver/formulas.hpp"
#include "worker/solver/inclusion.hpp"
#include "worker/solver/linearize.hpp"
#include "worker/solver/projection.hpp"

namespace trawl {
namespace {

/// An inclusion that stays open only keeps a node. Each node meets many earlier ones, so when Z3 keeps
/// running into its limits, it is asked only once in this many times.
constexpr int cost_of_failure = 2000;
constexpr int max_patience = 4 * cost_of_failure;

/// In a tree, only paths longer than this repay their simplification. One that gets to twice the length has
/// resisted it.
constexpr std::size_t long_path = 32;

}  // namespace

struct Solver::Parts {
  Parts(const Model& model, Terms& terms) : model(model), terms(terms), chain(terms) {}

  Answer counted(Answer answer) {
    if (answer != Answer::unknown) return answer;
    ++unknown;
    // Nothing can be proved any more, and many such questions would keep the run from stopping in time.
    chain.z3().hurry();
    return answer;
  }

  const Model& model;
  Terms& terms;
  Chain chain;
  /// Made for the first node that is to be merged.
  std::optional<ClockZones> zones;
  std::uint64_t guards = 0;
  std::uint64_t z3_guards = 0;
  std::uint64_t unknown = 0;
  std::uint64_t open_inclusions = 0;
  int patience = max_patience;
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
  if (first_unused(formulas, {}) > RunningSolution::many_symbols) {
    if (std::optional<Valuation> found = RunningSolution(parts_->terms).solve(formulas)) return found;
  }
  if (std::optional<Valuation> found = solve_linear(parts_->terms, formulas)) return found;
  Valuation solution;
  if (parts_->counted(parts_->chain.z3().decide(formulas, &solution)) != Answer::yes) return std::nullopt;
  return solution;
}

void Solver::project(std::span<Value> cells, std::vector<Value>& path, Merge merge) {
  Chain& chain = parts_->chain;
  if (merge == Merge::none) {
    drop_unlinked(parts_->terms, cells, path);
    if (path.size() > long_path && path.size() <= 2 * long_path) normalize(chain, cells, path);
    return;
  }
  if (!parts_->zones) parts_->zones.emplace(parts_->model, parts_->terms);
  ClockZones& zones = *parts_->zones;
  if (!zones.select_running(cells)) return normalize(chain, cells, path);

  std::optional<ClockZones::Part> clocks = zones.take(cells, path);
  if (!clocks) {
    // What ties the clocks to the data is often a dead symbol, such as the delay or an input.
    zones.name_conditions(cells, path);
    normalize(chain, cells, path);
    clocks = zones.take(cells, path);
    if (!clocks) return;
  }
  if (!clocks->mixed) normalize(chain, cells, path);
  zones.put_back(*clocks, cells, path);
  if (clocks->mixed) normalize(chain, cells, path);
}

Answer Solver::includes(ValueSet outer, ValueSet inner) {
  const Effort effort = parts_->patience > 0 ? Effort::with_z3 : Effort::own;
  const Answer answer = trawl::includes(parts_->chain, outer, inner, effort);
  if (answer == Answer::unknown) ++parts_->open_inclusions;
  const bool wasted = answer == Answer::unknown && effort == Effort::with_z3;
  parts_->patience = std::min(parts_->patience + (wasted ? -cost_of_failure : 1), max_patience);
  return answer;
}

Answer Solver::avoidable(std::span<const Value> path, Value guard, std::span<const Value> conditions,
                         std::uint32_t first_fresh) {
  Terms& terms = parts_->terms;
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
  counters["solver.open_inclusions"] += parts_->open_inclusions;
}

}  // namespace trawl
