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

/// Nothing calls this routine. It is the mark of an abridged model, and is stored with it.
constexpr const char* abridged = "(abridged)";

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
  const bool replays = property == nullptr || property->kind == Property::Kind::invariant;
  reduce_step_order(builder, visible_expressions(model, property), std::move(dead_stores),
                    replays || goal.abridge);
  if (!replays && goal.abridge && !model.interleaved) builder.routine(abridged);
  const auto is_fixed = [&](const Predicate& own) {
    return builder.constant_value(own.condition).has_value();
  };
  if (property == nullptr && std::ranges::all_of(model.predicates, is_fixed)) take_commuting_first(builder);
}

/// Keeps the rows of `used`, in their order, and returns the new id of each.
template <class Id, class Row>
std::vector<Id> keep_only(Table<Id, Row>& table, const std::vector<Id>& used) {
  std::vector<Id> images(table.size(), none<Id>);
  for (const Id id : used) images[index_of(id)] = id;
  Table<Id, Row> kept;
  for (Id& image : images) {
    if (image != none<Id>) image = kept.add(std::move(table[image]));
  }
  table = std::move(kept);
  return images;
}

/// Each pass leaves the rows that it replaces, and all that reads whole tables would pay for them.
void drop_unused_rows(Model& model) {
  const auto rename = [](auto& id, const auto& images) {
    if (id != none<std::remove_reference_t<decltype(id)>>) id = images[index_of(id)];
  };
  std::vector<StmtId> statements;
  for (const StmtId* root : statement_roots(model)) statements.push_back(*root);
  statements = keep_only(model.stmts, reachable_statements(model, statements));
  for (StmtId* root : statement_roots(model)) rename(*root, statements);

  std::vector<ExprId*> uses = expression_roots(model);
  for (Stmt& stmt : model.stmts) {
    for (StmtId& child : stmt.children) rename(child, statements);
    for (ExprId& expr : stmt.exprs) uses.push_back(&expr);
  }
  std::vector<ExprId> expressions;
  expressions.reserve(uses.size());
  for (const ExprId* use : uses) expressions.push_back(*use);
  expressions = keep_only(model.exprs, reachable_expressions(model, expressions));
  for (ExprId* use : uses) rename(*use, expressions);
  for (Expr& expr : model.exprs) {
    for (ExprId& operand : expr.operands) rename(operand, expressions);
  }
}

/// With `close`, it is empty unless the claim has a closure and that lets steps be reordered.
std::optional<Model> prepared(Model model, const Goal& goal, bool close) {
  Property* property = goal.kind == Goal::Kind::property ? &model.properties.at(goal.property) : nullptr;
  std::optional<ClaimTraits> traits{std::in_place};
  {
    Builder builder(model);
    keep_own_sites(builder, goal, property);
    if (property != nullptr)
      traits = close ? close_claim(builder, *property) : make_claim(builder, *property);
  }
  if (!traits) return std::nullopt;
  narrow_ranges(model);
  drop_unused_rows(model);
  // Decided before any reduction, so that a replay finds the same product.
  const bool concrete = Layout::of(model).has_value();
  if (goal.reduce) reduce(model, goal, property, *traits);
  if (close && !is_abridged(model)) return std::nullopt;
  if (property != nullptr) {
    Builder builder(model);
    multiply(builder, *property, *traits, goal.fair, concrete);
  }
  if (goal.reduce || property != nullptr) drop_unused_rows(model);
  return model;
}

}  // namespace

Model prepare(Model model, const Goal& goal) {
  const bool may_reorder = goal.reduce && !goal.keep_depths && !goal.fair && model.interleaved;
  if (goal.abridge && may_reorder && goal.kind == Goal::Kind::property &&
      model.properties.at(goal.property).kind == Property::Kind::claim) {
    if (std::optional<Model> closed = prepared(model, goal, true)) return std::move(*closed);
  }
  return prepared(std::move(model), goal, false).value();
}

bool is_abridged(const Model& prepared) {
  return std::ranges::find(prepared.routines, abridged, &Routine::name) != prepared.routines.end();
}

}  // namespace trawl
