#include "common/reduce/dead_values.hpp"

#include <algorithm>

#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"
#include "common/reduce/liveness.hpp"

namespace trawl {
namespace {

/// One shared statement for each slot that gets cleared.
class Clearing {
 public:
  Clearing(Builder& builder, const Slots& slots) : builder_(&builder), slots_(&slots) {}

  StmtId of(const std::vector<Slot>& dead) {
    std::vector<StmtId> parts;
    for (const Slot slot : dead) {
      const auto [entry, added] = stores_.try_emplace(slot);
      if (added) entry->second = clear(*builder_, slots_->variable(slot), slots_->cell(slot));
      parts.push_back(entry->second);
    }
    return builder_->sequence(parts);
  }

  void mark_stores(std::vector<bool>& marks) const {
    marks.resize(builder_->model().stmts.size());
    for (const auto& [slot, store] : stores_) marks[index_of(store)] = true;
  }

 private:
  Builder* builder_;
  const Slots* slots_;
  std::map<Slot, StmtId> stores_;
};

/// Time changes the clocks of machines that do not move, and other schedules write where no `go` follows.
bool needs_epilogue(const Model& model) {
  return !model.interleaved ||
         std::ranges::any_of(reachable_statements(model, {model.init, model.step}), [&](StmtId id) {
           return model.stmts[id].kind == StmtKind::elapse || merges(model.stmts[id]);
         });
}

void add_epilogue(Builder& builder, const DeadSlots& dead, Clearing& clearing) {
  Model& model = builder.model();
  std::vector<StmtId> parts{clearing.of(dead.between_steps)};
  for (const MachineId machine : model.machines.ids()) {
    std::map<std::int64_t, StmtId> cases;
    for (std::int64_t location = 0; const std::vector<Slot>& slots : dead.at_location[index_of(machine)]) {
      cases[location++] = clearing.of(slots);
    }
    parts.push_back(builder.select(builder.load(model.machines[machine].control), cases, builder.skip()));
  }
  const StmtId epilogue = builder.sequence(parts);
  if (builder.is_skip(epilogue)) return;
  if (model.init != none<StmtId>) model.init = builder.sequence({model.init, epilogue});
  model.step = builder.sequence({model.step, epilogue});
  model.interleaved = false;
}

}  // namespace

std::vector<bool> clear_dead_values(Builder& builder, const std::vector<ExprId>& observed) {
  Model& model = builder.model();
  Slots slots(model);
  DeadSlots dead = find_dead_slots(model, slots, observed);
  Clearing clearing(builder, slots);
  if (needs_epilogue(model)) {
    add_epilogue(builder, dead, clearing);
  } else {
    rewrite(builder, {.statement = [&](StmtId id, const Stmt&) {
              const std::vector<Slot>& cleared = dead.after_assignment[index_of(id)];
              return cleared.empty() ? none<StmtId> : builder.sequence({id, clearing.of(cleared)});
            }});
  }
  clearing.mark_stores(dead.dead_stores);
  return std::move(dead.dead_stores);
}

}  // namespace trawl
