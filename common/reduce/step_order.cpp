#include "common/reduce/step_order.hpp"

#include <set>

#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"
#include "common/reduce/cycles.hpp"

namespace trawl {
namespace {

constexpr std::size_t max_cleared_scratch = 16;

/// The moves, where they may stand for the whole step.
StmtId alone(Builder& builder, const Independent& move) {
  const Footprint& footprint = move.footprint;
  const StmtId moves = builder.model().machines[footprint.machine].locations[footprint.location].moves;
  // A fault ends its path, and would hide what the other machines can do. Only a fault gets past a `fail`.
  const StmtId faults = footprint.may_fault ? builder.sequence({moves, builder.fail()}) : builder.fail();
  return builder.sequence({builder.assume(move.condition), builder.probe(faults, builder.fail(), moves)});
}

/// Makes the scratch cells that `move` reads zero again, as at the start of a step. Empty if they are too
/// many.
std::optional<StmtId> fresh_scratch(Builder& builder, const Slots& slots, const std::vector<bool>& written,
                                    const Footprint& move) {
  std::set<Slot> used;
  for (const Span span : move.scratch_reads) {
    for (const Slot slot : span) {
      if (written[slot]) used.insert(slot);
    }
  }
  std::vector<StmtId> parts;
  for (const Slot slot : used) {
    if (!slots.is_one_cell(slot) || used.size() > max_cleared_scratch) return std::nullopt;
    parts.push_back(clear(builder, slots.variable(slot), slots.cell(slot)));
  }
  return builder.sequence(parts);
}

std::vector<bool> written_by_moves(const Model& model, Slots& slots) {
  std::vector<StmtId> roots;
  for (const Machine& machine : model.machines) {
    for (const Location& location : machine.locations) roots.push_back(location.moves);
  }
  std::vector<bool> written(slots.size());
  for (const StmtId id : reachable_statements(model, roots)) {
    for (const Span span : slots.writes(model.stmts[id])) {
      for (const Slot slot : span) written[slot] = true;
    }
  }
  return written;
}

}  // namespace

StmtId first_of(Builder& builder, std::span<const StmtId> options) {
  if (options.size() == 1) return options.front();
  const StmtId first = first_of(builder, options.first(options.size() / 2));
  return builder.or_else(first, first_of(builder, options.subspan(options.size() / 2)));
}

void reduce_step_order(Builder& builder, const std::vector<ExprId>& visible, std::vector<bool> dead_stores,
                       bool merge) {
  Model& model = builder.model();
  Slots slots(model);
  dead_stores.resize(model.stmts.size());
  std::vector<Independent> moves = find_independent(builder, slots, visible, dead_stores);
  prevent_ignoring(builder, slots, moves);
  if (moves.empty()) return;
  const std::vector<bool> merged = merge ? mergeable(moves) : std::vector<bool>(moves.size());
  const std::vector<bool> written = written_by_moves(model, slots);

  std::vector<StmtId> options;
  std::vector<StmtId> runs;
  std::size_t next = 0;
  for (const MachineId machine : model.machines.ids()) {
    if (model.machines[machine].observer) continue;
    const RoutineId go_on = builder.routine("merged steps of " + model.machines[machine].name);
    const StmtId call = builder.call(go_on);
    std::map<std::int64_t, StmtId> first;
    std::map<std::int64_t, StmtId> later;
    for (; next < moves.size() && moves[next].footprint.machine == machine; ++next) {
      const Footprint& move = moves[next].footprint;
      first[move.location] = alone(builder, moves[next]);
      const std::optional<StmtId> reset =
          merged[next] ? fresh_scratch(builder, slots, written, move) : std::nullopt;
      if (reset)
        later[move.location] =
            builder.or_else(builder.sequence({*reset, first[move.location], call}), builder.skip());
    }
    const ExprId control = builder.load(model.machines[machine].control);
    model.routines[go_on].body = builder.select(control, later, builder.skip());
    const StmtId after = later.empty() ? builder.skip() : call;
    options.push_back(builder.sequence({builder.select(control, first, builder.fail()), after}));
    runs.push_back(builder.sequence({builder.run(machine), after}));
  }
  options.push_back(builder.choice(runs));
  if (model.when_stuck != none<StmtId>) options.push_back(model.when_stuck);
  model.step = first_of(builder, options);
  model.interleaved = false;
}

}  // namespace trawl
