#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"
#include "coordinator/export/operator_sign.hpp"
#include "coordinator/testing/generation/goals.hpp"

namespace trawl::testing {
namespace {

/// Rationals have no neighbours, so a strict comparison counts as at its boundary within this distance.
constexpr const char* rational_margin = "1/10";
constexpr int deepest_text = 6;
/// Up to this many parallel branches may all meet a boundary in one step.
constexpr std::size_t most_watched_branches = 3;

bool is_arithmetic(Op op) { return op >= Op::add && op <= Op::remainder; }

/// A number in a guard, well enough to recognise it.
std::string text_of(const Model& model, ExprId id, int depth = 0) {
  const Expr& expr = model.exprs[id];
  if (expr.op == Op::constant) return std::to_string(expr.value);
  if (expr.op == Op::literal) return model.literals[expr.value];
  if (depth > deepest_text) return "...";
  const auto operand = [&](int index) { return text_of(model, expr.operands[index], depth + 1); };
  if (expr.op == Op::load) {
    std::string name = model.variables[expr.variable].name;
    const std::size_t brackets = name.find("[]");
    if (brackets != std::string::npos && expr.operands[0] != none<ExprId>)
      name.insert(brackets + 1, operand(0));
    return name;
  }
  if (expr.op == Op::negate) return '-' + operand(0);
  if (expr.operands[1] == none<ExprId>) return text_of(model, expr.operands[0], depth);
  if (!is_arithmetic(expr.op)) return "(...)";
  return fmt::format(fmt::runtime(depth == 0 ? "{} {} {}" : "({} {} {})"), operand(0), operator_sign(expr.op),
                     operand(1));
}

/// A comparison, as its guard needs it: true, or false.
struct Comparison {
  ExprId expr;
  bool holds;
};

class BoundaryFinder {
 public:
  explicit BoundaryFinder(GoalList& goals)
      : goals_(goals),
        builder_(goals.builder()),
        model_(builder_.model()),
        mutes_(model_.variables.add({.name = "mutes", .range = {0, INT16_MAX}, .role = Role::scratch})) {}

  BoundaryConditions instrument() {
    const std::vector<StmtId> statements = reachable_statements(model_, {model_.init, model_.step});
    for (const StmtId id : statements) {
      const TransitionId owner = transition_of(id);
      if (owner != none<TransitionId> && goals_.counts(owner)) watch_guards(id, owner);
    }
    for (const StmtId id : statements) {
      const Stmt stmt = model_.stmts[id];
      if (stmt.kind == StmtKind::prefer || stmt.kind == StmtKind::or_else)
        watch_refusals(stmt.children[0], id);
    }
    if (watches_.empty()) return {};
    rewrite(builder_, {.statement = [&](StmtId id, Stmt stmt) { return with_watches(id, std::move(stmt)); }});
    return std::move(conditions_);
  }

 private:
  /// The transition whose body the statement is, or `none`.
  [[nodiscard]] TransitionId transition_of(StmtId id) const {
    if (model_.stmts[id].kind != StmtKind::sequence) return none<TransitionId>;
    for (const StmtId child : model_.stmts[id].children) {
      if (model_.stmts[child].kind == StmtKind::fire) return TransitionId{model_.stmts[child].id};
    }
    return none<TransitionId>;
  }

  StmtId count_mutes(Op op) {
    return builder_.assign(mutes_, builder_.binary(op, builder_.load(mutes_), builder_.constant(1)));
  }

  /// Each outcome has watches in one branch only.
  StmtId watched_in_turn(const Stmt& parallel) {
    Stmt muted = parallel;
    for (StmtId& child : muted.children)
      child = builder_.sequence({count_mutes(Op::add), child, count_mutes(Op::subtract)});
    std::vector<StmtId> ways;
    for (std::size_t i = 0; i < parallel.children.size(); ++i) {
      Stmt way = muted;
      way.children[i] = parallel.children[i];
      ways.push_back(builder_.rebuild(std::move(way)));
    }
    return builder_.choice(ways);
  }

  // The watch is an alternative beside the general way, so it takes no behaviour from the model. It mutes the
  // others of its step, or the outcomes would double with each guard.
  StmtId with_watches(StmtId id, Stmt stmt) {
    const bool all_move = stmt.kind == StmtKind::together || (stmt.kind == StmtKind::meet && stmt.id == 1);
    if (all_move && stmt.children.size() > most_watched_branches) return watched_in_turn(stmt);
    if (!watches_.contains(id)) return none<StmtId>;
    std::vector<StmtId> ways{builder_.skip()};
    ways.insert(ways.end(), watches_[id].begin(), watches_[id].end());
    const StmtId watch = builder_.choice(ways);
    if (stmt.kind != StmtKind::prefer && stmt.kind != StmtKind::or_else) {
      return builder_.sequence({watch, builder_.rebuild(std::move(stmt))});
    }
    stmt.children[1] = builder_.sequence({watch, stmt.children[1]});
    return builder_.rebuild(std::move(stmt));
  }

  void watch_guards(StmtId body, TransitionId owner) {
    std::set<StmtId> seen;
    for (std::vector<std::pair<StmtId, TransitionId>> open{{body, owner}}; !open.empty();) {
      auto [id, current] = open.back();
      open.pop_back();
      if (!seen.insert(id).second || (id != body && transition_of(id) != none<TransitionId>)) continue;
      const Stmt stmt = model_.stmts[id];
      if (stmt.kind == StmtKind::assume || stmt.kind == StmtKind::branch) {
        for (const Comparison comparison : comparisons_in(stmt.exprs[0])) {
          watch(id, current, comparison, "");
          if (stmt.kind == StmtKind::branch) watch(id, current, {comparison.expr, !comparison.holds}, "");
        }
      }
      for (const StmtId child : stmt.children) {
        const Stmt& part = model_.stmts[child];
        if (part.kind == StmtKind::fire && goals_.counts(TransitionId{part.id}))
          current = TransitionId{part.id};
        open.emplace_back(child, current);
      }
    }
  }

  /// The lower rank of `ranks` runs where a guard at the head of the higher one has only just failed.
  void watch_refusals(StmtId higher, StmtId ranks) {
    const Stmt stmt = model_.stmts[higher];
    if (stmt.kind == StmtKind::choice) {
      for (const StmtId child : stmt.children) watch_refusals(child, ranks);
    }
    const TransitionId owner = transition_of(higher);
    if (owner == none<TransitionId> || !goals_.counts(owner)) return;
    for (const StmtId child : stmt.children) {
      const Stmt head = model_.stmts[child];
      if (head.kind == StmtKind::fire || head.kind == StmtKind::observe) continue;
      if (head.kind != StmtKind::assume) return;
      for (const Comparison comparison : comparisons_in(head.exprs[0])) {
        watch(ranks, owner, {comparison.expr, !comparison.holds}, " passed over");
      }
    }
  }

  std::vector<Comparison> comparisons_in(ExprId guard) {
    std::vector<Comparison> found;
    std::set<std::pair<ExprId, bool>> seen;
    for (std::vector<Comparison> open{{guard, true}}; !open.empty();) {
      const auto [id, holds] = open.back();
      open.pop_back();
      if (!seen.emplace(id, holds).second) continue;
      const Expr& expr = model_.exprs[id];
      if (expr.op == Op::logical_not) open.push_back({expr.operands[0], !holds});
      if (expr.op == Op::logical_and || expr.op == Op::logical_or) {
        open.push_back({expr.operands[1], holds});
        open.push_back({expr.operands[0], holds});
      }
      if (expr.op >= Op::equal && expr.op <= Op::less_equal && compares_quantities(id))
        found.push_back({id, holds});
    }
    return found;
  }

  /// It reads the author's numbers or clocks, and cannot fault, since the watch evaluates it unguarded.
  [[nodiscard]] bool compares_quantities(ExprId comparison) const {
    bool reads_data = false;
    for (const ExprId id : reachable_expressions(model_, {comparison})) {
      const Expr& expr = model_.exprs[id];
      if (expr.site != none<SiteId> || expr.sort == Sort::text) return false;
      if (expr.op != Op::load) continue;
      const Variable& variable = model_.variables[expr.variable];
      const bool is_quantity = variable.sort != Sort::boolean && variable.enumeration == none<EnumId>;
      reads_data |= is_quantity && (variable.role == Role::data || variable.role == Role::clock);
    }
    return reads_data;
  }

  [[nodiscard]] bool is_constant(ExprId id) const {
    return std::ranges::none_of(reachable_expressions(model_, {id}),
                                [&](ExprId part) { return model_.exprs[part].op == Op::load; });
  }

  void watch(StmtId where, TransitionId owner, Comparison comparison, const char* how) {
    const Expr expr = model_.exprs[comparison.expr];
    ExprId left = expr.operands[0];
    ExprId right = expr.operands[1];
    const bool orders = expr.op == Op::less || expr.op == Op::less_equal;
    const bool strict = (expr.op == Op::less || expr.op == Op::not_equal) == comparison.holds;
    bool below = comparison.holds;
    if (is_constant(left)) {
      std::swap(left, right);
      below = !below;
    }
    const auto add = [&](ExprId condition, const char* relation) {
      const std::string text = fmt::format("{}{} with {} {} {}", goals_.name_of(owner), how,
                                           text_of(model_, left), relation, text_of(model_, right));
      if (!watched_.emplace(where, text).second) return;
      const StmtId met = goals_.add("boundary", text, model_.transitions[owner].position);
      const ExprId heard = builder_.binary(Op::equal, builder_.load(mutes_), builder_.constant(0));
      watches_[where].push_back(
          builder_.sequence({builder_.assume(heard), builder_.assume(condition), count_mutes(Op::add), met}));
      conditions_[met] = condition;
    };
    if (!strict) return add(builder_.binary(Op::equal, left, right), "at");
    if (below || !orders) add(beside(left, right, Op::subtract), "just below");
    if (!below || !orders) add(beside(left, right, Op::add), "just above");
  }

  /// `value` is the neighbour of `bound`, on the side that `towards` moves to.
  ExprId beside(ExprId value, ExprId bound, Op towards) {
    if (builder_.sort(value) != Sort::rational) {
      return builder_.binary(Op::equal, value, builder_.binary(towards, bound, builder_.constant(1)));
    }
    const ExprId far = builder_.binary(towards, bound, builder_.number(rational_margin, Sort::rational));
    return towards == Op::add ? builder_.all({builder_.binary(Op::less, bound, value),
                                              builder_.binary(Op::less_equal, value, far)})
                              : builder_.all({builder_.binary(Op::less_equal, far, value),
                                              builder_.binary(Op::less, value, bound)});
  }

  GoalList& goals_;
  Builder& builder_;
  Model& model_;
  /// No watch runs while this is above zero.
  VarId mutes_;
  BoundaryConditions conditions_;
  std::map<StmtId, std::vector<StmtId>> watches_;
  std::set<std::pair<StmtId, std::string>> watched_;
};

}  // namespace

BoundaryConditions add_boundary_goals(GoalList& goals) { return BoundaryFinder(goals).instrument(); }

}  // namespace trawl::testing
