#include "common/reduce/prepare.hpp"

#include <algorithm>

#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"
#include "common/node/layout.hpp"
#include "common/reduce/commuting.hpp"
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
  if (site.kind == SiteKind::invariant) {
    // The name may be followed by a colon and a detail.
    return property != nullptr && (site.message + ": ").starts_with(property->name + ": ");
  }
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

/// What the claim and the search read between steps.
std::vector<ExprId> visible_expressions(const Model& model, const Property* property) {
  std::vector<ExprId> visible;
  for (const Predicate& predicate : model.predicates) visible.push_back(predicate.condition);
  if (property == nullptr) return visible;
  visible.push_back(property->condition);
  std::vector<StmtId> moves;
  for (const Location& location : model.machines[property->claim].locations) moves.push_back(location.moves);
  for (const StmtId id : reachable_statements(model, moves)) {
    visible.insert(visible.end(), model.stmts[id].exprs.begin(), model.stmts[id].exprs.end());
  }
  return visible;
}

std::vector<ExprId> observed_expressions(const Model& model, const Property* property) {
  std::vector<ExprId> observed = visible_expressions(model, property);
  observed.push_back(model.valid_end);
  return observed;
}

void reduce(Model& model, const Goal& goal, const Property* property, const ClaimTraits& traits) {
  drop_unread_variables(model, observed_expressions(model, property));
  Builder builder(model);
  std::vector<bool> dead_stores = clear_dead_values(builder, observed_expressions(model, property));

  const bool needs_every_order =
      goal.keep_depths || traits.counts_steps || (goal.fair && traits.needs_cycles);
  if (needs_every_order || !model.interleaved || !Layout::of(model)) return;
  // A replay needs a move of the claim for each step of the system, and an invariant has no moves to show.
  const bool merge = property == nullptr || property->kind == Property::Kind::invariant;
  reduce_step_order(builder, visible_expressions(model, property), std::move(dead_stores), merge);
  const auto is_fixed = [&](const Predicate& own) {
    return builder.constant_value(own.condition).has_value();
  };
  if (property == nullptr && std::ranges::all_of(model.predicates, is_fixed)) take_commuting_first(builder);
}

}  // namespace

Model prepare(Model model, const Goal& goal) {
  Property* property = goal.kind == Goal::Kind::property ? &model.properties.at(goal.property) : nullptr;
  ClaimTraits traits;
  {
    Builder builder(model);
    keep_own_sites(builder, goal, property);
    if (property != nullptr) traits = make_claim(builder, *property);
  }
  narrow_ranges(model);
  // Decided before any reduction, so that a replay finds the same product.
  const bool concrete = Layout::of(model).has_value();
  if (goal.reduce) reduce(model, goal, property, traits);
  if (property != nullptr) {
    Builder builder(model);
    multiply(builder, *property, traits, goal.fair, concrete);
  }
  return model;
}

}  // namespace trawl
