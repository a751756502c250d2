#include "common/reduce/prepare.hpp"

#include "common/errors.hpp"
#include "common/model/rewrite.hpp"

namespace trawl {
namespace {

void keep_sites_of(const Goal& goal, Builder& builder) {
  if (goal.kind == Goal::Kind::nothing || goal.kind == Goal::Kind::safety) return;
  Model& model = builder.model();
  model.deadlock = none<SiteId>;
  model.valid_end = none<ExprId>;
  rewrite(builder, {.statement = [&](StmtId, const Stmt& stmt) {
            const bool reports = stmt.kind == StmtKind::check || stmt.kind == StmtKind::fault;
            return reports && model.sites[stmt.site].kind == SiteKind::trace ? builder.skip() : none<StmtId>;
          }});
}

}  // namespace

Model prepare(Model model, const Goal& goal) {
  if (goal.kind == Goal::Kind::property) throw InputError("this build checks no temporal properties");
  Builder builder(model);
  keep_sites_of(goal, builder);
  return model;
}

}  // namespace trawl
