#include "coordinator/import/promela/hidden.hpp"

#include <algorithm>
#include <numeric>

namespace trawl::promela {
namespace {

bool reads_before_writing(LeafId leaf, const Program& program, const Automaton& automaton,
                          const Program::Test& is_leaf) {
  std::vector<std::uint32_t> open(automaton.resting);
  std::iota(open.begin(), open.end(), 0);
  std::set<std::uint32_t> seen(open.begin(), open.end());
  while (!open.empty()) {
    const Point& point = automaton.points[open.back()];
    open.pop_back();
    for (const StepId id : point.steps()) {
      const Step& step = automaton.steps[id];
      if (step.statement != none<StatementId>) {
        const Statement& statement = program[step.statement];
        const bool writes = std::ranges::any_of(program.targets(statement),
                                                [&](ExpressionId e) { return program[e].leaf == leaf; });
        const bool reads = statement.kind != Statement::Kind::print && program.reads(statement, is_leaf);
        if (reads && !(writes && statement.kind == Statement::Kind::assign)) return true;
        if (writes && !reads) continue;
      }
      if (seen.insert(step.target).second) open.push_back(step.target);
    }
  }
  return false;
}

}  // namespace

bool carries_values(LeafId leaf, const Program& program, const Table<ProcessId, Automaton>& automata) {
  const Program::Test is_leaf = [&](const Expression& part) { return part.leaf == leaf; };
  const auto mentions = [&](ExpressionId id) { return program.contains(id, is_leaf); };
  for (const auto* conditions : {&program.formulas, &program.invariants, &program.predicates}) {
    if (std::ranges::any_of(*conditions, mentions, &NamedExpression::expression)) return true;
  }
  for (const Leaf& other : program.leaves) {
    if (std::ranges::any_of(other.initial, mentions)) return true;
  }
  return std::ranges::any_of(program.processes, mentions, &Process::provided) ||
         std::ranges::any_of(automata, [&](const Automaton& automaton) {
           return reads_before_writing(leaf, program, automaton, is_leaf);
         });
}

}  // namespace trawl::promela
