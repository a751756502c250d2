#include "common/reduce/commuting.hpp"

#include <algorithm>

#include "common/reduce/step_order.hpp"

namespace trawl {
namespace {

/// Nothing calls this routine. It speaks of locations only, and so outlasts the passes that rewrite their
/// moves.
constexpr const char* promised = "(moves that commute)";

}  // namespace

void promise_commuting(Builder& builder, const std::map<MachineId, std::set<std::uint32_t>>& locations) {
  std::vector<StmtId> options;
  for (const auto& [machine, own] : locations) {
    const StmtId run = builder.run(machine);
    std::map<std::int64_t, StmtId> cases;
    for (const std::uint32_t location : own) cases[location] = run;
    options.push_back(
        builder.select(builder.load(builder.model().machines[machine].control), cases, builder.fail()));
  }
  if (options.empty()) return;
  const RoutineId routine = builder.routine(promised);
  const StmtId body = first_of(builder, options);
  builder.model().routines[routine].body = body;
}

void take_commuting_first(Builder& builder) {
  Model& model = builder.model();
  const auto routine = std::ranges::find(model.routines, promised, &Routine::name);
  if (routine == model.routines.end()) return;
  model.step = builder.or_else(routine->body, model.step);
  model.interleaved = false;
}

}  // namespace trawl
