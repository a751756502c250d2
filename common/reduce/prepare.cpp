#include "common/reduce/prepare.hpp"

#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"
#include "common/node/layout.hpp"
#include "common/reduce/dead_values.hpp"
#include "common/reduce/ranges.hpp"
#include "common/reduce/step_order.hpp"
#include "common/reduce/unread.hpp"
#include "common/temporal/product.hpp"

namespace trawl {
namespace {

bool belongs(const Site& site, const Goal& goal, const Property* property) {
  const bool safety = goal.kind == Goal::Kind::safety || goal.kind == Goal::Kind::nothing;
  if (site.kind == SiteKind::trace || site.kind == SiteKind::deadlock) return safety;
  if (site.kind == SiteKind::bad_activity || site.kind == SiteKind::no_activity) return safety;
  if (site.kind == SiteKind::invariant) return property != nullptr && site.message == property->name;
  return true;
}

void keep_own_sites(Builder& builder, const Goal& goal, const Property* property) {
  Model& model = builder.model();
  const auto foreign = [&](SiteId id) {
    return id != none<SiteId> && !belongs(model.sites[id], goal, property);
  };
  if (foreign(model.deadlock)) {
    model.deadlock = none<SiteId>;
    model.valid_end = none<ExprId>;
  }
  rewrite(builder, {.statement = [&](StmtId, const Stmt& stmt) {
            return foreign(stmt.site) ? builder.skip() : none<StmtId>;
          }});
}

}  // namespace

Model prepare(Model model, const Goal& goal) {
  Builder builder(model);
  Property* property = goal.kind == Goal::Kind::property ? &model.properties.at(goal.property) : nullptr;
  keep_own_sites(builder, goal, property);
  if (property != nullptr) multiply(builder, *property, make_claim(builder, *property), goal.fair);
  return model;
}

}  // namespace trawl
