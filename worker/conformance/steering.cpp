#include "worker/conformance/steering.hpp"

#include <algorithm>
#include <set>

#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"

namespace trawl::conformance {
namespace {

class Steerer {
 public:
  Steerer(Builder& build, const std::vector<bool>& seen)
      : build_(build), model_(build.model()), seen_(seen) {}

  Steering run() {
    survey();
    const auto scratch = [&](Sort sort, std::uint32_t cells) {
      return model_.variables.add(
          {.name = "(log)[]", .sort = sort, .dimensions = {std::max(cells, 1U)}, .role = Role::scratch});
    };
    steering_.active = model_.variables.add(
        {.name = "(steered)", .sort = Sort::boolean, .range = {0, 1}, .role = Role::scratch});
    steering_.begun = model_.variables.add(
        {.name = "(begun)", .sort = Sort::boolean, .range = {0, 1}, .role = Role::scratch});
    steering_.plans = scratch(Sort::integer, model_.events.size());
    for (const Sort sort : {Sort::boolean, Sort::integer, Sort::rational, Sort::text})
      steering_.values.at(static_cast<std::size_t>(sort)) = scratch(sort, steering_.most_values);
    rewrite(build_, {.statement = [this](StmtId id, const Stmt& stmt) {
              return stmt.kind == StmtKind::sequence && !weighed_.contains(id)
                         ? steered(stmt.children, parallel_.contains(id))
                         : none<StmtId>;
            }});
    return steering_;
  }

 private:
  [[nodiscard]] bool is_input(StmtId id) const {
    const Stmt& stmt = model_.stmts[id];
    return stmt.kind == StmtKind::observe && seen_[stmt.id] &&
           model_.events[EventId{stmt.id}].kind == EventKind::input;
  }

  void survey() {
    const bool waits_for_all = std::ranges::count(model_.links, Link::Kind::all_ready, &Link::kind) > 0;
    std::vector<StmtId> weighed;
    for (const StmtId id : reachable_statements(model_, {model_.init, model_.step})) {
      const Stmt& stmt = model_.stmts[id];
      if (is_input(id))
        steering_.most_values = std::max<std::uint32_t>(steering_.most_values, stmt.exprs.size());
      if (stmt.kind == StmtKind::or_else || stmt.kind == StmtKind::prefer || stmt.kind == StmtKind::probe)
        weighed.push_back(stmt.children[0]);
      if (stmt.kind != StmtKind::together && stmt.kind != StmtKind::meet) continue;
      if (stmt.id == 1 || waits_for_all) weighed.push_back(id);
      note_parallel(stmt);
    }
    // `surely` tells a constant from an unknown.
    if (std::ranges::count(model_.exprs, Op::surely, &Expr::op) > 0) weighed = {model_.init, model_.step};
    for (const StmtId id : reachable_statements(model_, weighed)) weighed_.insert(id);
  }

  void note_parallel(const Stmt& gather) {
    std::map<std::string, std::size_t> users;
    for (std::size_t child = 0; child < gather.children.size(); ++child) {
      for (const StmtId id : reachable_statements(model_, {gather.children[child]})) {
        parallel_.insert(id);
        if (!is_input(id)) continue;
        const std::string& name = model_.events[EventId{model_.stmts[id].id}].name;
        if (users.try_emplace(name, child).first->second != child) shared_ports_.insert(name);
      }
    }
  }

  StmtId steered(const std::vector<StmtId>& children, bool in_parallel) {
    std::vector<StmtId> result;
    bool changed = false;
    for (const StmtId child : children) {
      if (is_input(child) && !shared_ports_.contains(model_.events[EventId{model_.stmts[child].id}].name)) {
        const auto last_other = std::find_if_not(result.rbegin(), result.rend(), [&](StmtId id) {
          return model_.stmts[id].kind == StmtKind::fresh || model_.stmts[id].kind == StmtKind::assume;
        });
        const std::vector<StmtId> prelude(last_other.base(), result.end());
        result.resize(result.size() - prelude.size());
        result.push_back(planned(prelude, Stmt(model_.stmts[child]), in_parallel));
        changed = true;
      }
      result.push_back(child);
    }
    return changed ? build_.sequence(result) : none<StmtId>;
  }

  /// `prelude` makes the unknowns that `input` shows.
  StmtId planned(const std::vector<StmtId>& prelude, const Stmt& input, bool in_parallel) {
    using Plan = Steering::Plan;
    const StmtId plain = build_.sequence(prelude);
    std::vector<StmtId> given = prelude;
    std::set<VarId> later;
    // Of two unknowns in one cell, the event shows the later.
    for (auto part = given.rbegin(); part != given.rend(); ++part) {
      const Stmt fresh = model_.stmts[*part];
      if (fresh.kind == StmtKind::fresh && (!fresh.exprs.empty() || later.insert(VarId{fresh.id}).second))
        *part = with_value(*part, fresh, input);
    }
    // Beside other branches, an input on another port may still be the second event.
    const std::map<std::int64_t, StmtId> ways{
        {static_cast<int>(Plan::other_port), in_parallel ? plain : build_.fail()},
        {static_cast<int>(Plan::these_values), build_.sequence(given)}};
    const ExprId first =
        build_.all({build_.load(steering_.active), build_.negation(build_.load(steering_.begun))});
    return build_.branch(
        first, build_.select(build_.load(steering_.plans, build_.constant(input.id)), ways, plain), plain);
  }

  StmtId with_value(StmtId id, const Stmt& fresh, const Stmt& input) {
    const VarId target{fresh.id};
    const ExprId index = fresh.exprs.empty() ? none<ExprId> : fresh.exprs[0];
    const auto shown = std::ranges::find_if(input.exprs, [&](ExprId value) {
      const Expr& expr = model_.exprs[value];
      return expr.op == Op::load && expr.variable == target && expr.operands[0] == index;
    });
    if (shown == input.exprs.end()) return id;
    const Variable variable = model_.variables[target];
    const ExprId value = build_.load(steering_.values.at(static_cast<std::size_t>(variable.sort)),
                                     build_.constant(shown - input.exprs.begin()));
    std::vector<ExprId> in_range;
    if (variable.sort == Sort::integer && variable.range.low != INT64_MIN)
      in_range.push_back(build_.binary(Op::less_equal, build_.constant(variable.range.low), value));
    if (variable.sort == Sort::integer && variable.range.high != INT64_MAX)
      in_range.push_back(build_.binary(Op::less_equal, value, build_.constant(variable.range.high)));
    return build_.sequence({build_.assume(build_.all(in_range)), build_.assign(target, index, value)});
  }

  Builder& build_;
  Model& model_;
  const std::vector<bool>& seen_;
  Steering steering_;
  /// Other outcomes depend on whether these have one, for any values.
  std::set<StmtId> weighed_;
  std::set<StmtId> parallel_;
  /// One step may take several inputs on these, side by side.
  std::set<std::string> shared_ports_;
};

}  // namespace

Steering add_steering(Builder& build, const std::vector<bool>& seen) { return Steerer(build, seen).run(); }

}  // namespace trawl::conformance
