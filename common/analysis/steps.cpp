#include "common/analysis/steps.hpp"

#include "common/model/rewrite.hpp"

namespace trawl {
namespace {

void replace_step(Model& model, StmtId step) {
  model.step = step;
  model.interleaved = false;
  model.when_stuck = none<StmtId>;
}

}  // namespace

VarId add_mark(Model& model, std::string name, Role role) {
  return model.variables.add({.name = std::move(name), .sort = Sort::boolean, .range = {0, 1}, .role = role});
}

void mark_statements(Builder& builder, VarId mark, const std::function<bool(const Stmt&)>& matches) {
  const StmtId note = builder.assign(mark, builder.boolean(true));
  rewrite(builder, {.statement = [&](StmtId, const Stmt& stmt) {
            return matches(stmt) ? builder.sequence({builder.add(stmt), note}) : none<StmtId>;
          }});
}

void before_each_step(Builder& builder, StmtId prologue) {
  replace_step(builder.model(), builder.sequence({prologue, builder.model().step}));
}

void after_each_step(Builder& builder, StmtId epilogue) {
  Model& model = builder.model();
  rewrite(builder, {.statement = [&](StmtId id, const Stmt& stmt) {
            return stmt.kind == StmtKind::stop ? builder.sequence({epilogue, id}) : none<StmtId>;
          }});
  model.init = model.init == none<StmtId> ? epilogue : builder.sequence({model.init, epilogue});
  replace_step(model, builder.sequence({model.step, epilogue}));
}

}  // namespace trawl
