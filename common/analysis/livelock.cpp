#include "common/analysis/livelock.hpp"

#include "common/analysis/steps.hpp"

namespace trawl {

void add_livelock_property(Model& model) {
  Builder builder(model);
  const VarId heard = add_mark(model, "used a port", Role::internal);
  mark_statements(builder, heard, [&](const Stmt& stmt) {
    if (stmt.kind != StmtKind::observe) return false;
    const EventKind kind = model.events[EventId{stmt.id}].kind;
    return kind == EventKind::input || kind == EventKind::output;
  });
  before_each_step(builder, builder.assign(heard, builder.boolean(false)));
  model.progress = builder.load(heard);
  model.properties.push_back({livelock_property, Property::Kind::progress});
}

}  // namespace trawl
