// Widening as a pass, by a fixed set of relations, so that it needs no history of the search and gives the
// same graph on any number of workers. A relation is a number such as `x - y`. It is kept exactly while it is
// near zero or near an end of its range, where wrapping puts it; otherwise only its sign is kept.
#include "common/reduce/widening.hpp"

#include <algorithm>
#include <set>

#include "common/model/builder.hpp"
#include "common/model/graph.hpp"
#include "common/model/walk.hpp"

namespace trawl {
namespace {

constexpr std::int64_t near = 2;
/// A variable with fewer values is better searched exactly.
constexpr Range narrow{-64, 64};
constexpr std::size_t most_paired_counters = 10;
/// Each pair of unrelated counters multiplies the cases of a step, so past this only related ones are paired.
constexpr std::size_t most_counters_paired_blindly = 4;
constexpr std::size_t most_relations = 112;

bool is_wide_scalar(const Variable& variable) {
  return variable.sort == Sort::integer && variable.dimensions.empty() && !narrow.contains(variable.range);
}

/// The variables that are computed from themselves with arithmetic, perhaps through others. With `copies`,
/// also those that are computed from them, which grow just as well.
std::set<VarId> counters_of(const Model& model, bool copies = false) {
  Graph targets(model.variables.size());
  std::vector<std::pair<std::uint32_t, std::uint32_t>> computed;
  for (const StmtId id : reachable_statements(model, {model.step})) {
    const Stmt& stmt = model.stmts[id];
    if (stmt.kind != StmtKind::assign || !is_wide_scalar(model.variables[VarId{stmt.id}])) continue;
    for (std::vector<ExprId> open{stmt.exprs[0]}; !open.empty();) {
      const Expr& expr = model.exprs[open.back()];
      const bool is_copy = open.back() == stmt.exprs[0];
      open.pop_back();
      if (expr.op == Op::load) {
        targets[index_of(expr.variable)].push_back(stmt.id);
        if (!is_copy) computed.emplace_back(stmt.id, index_of(expr.variable));
      } else if (expr.op >= Op::negate && expr.op <= Op::multiply) {
        std::ranges::copy_if(expr.operands, std::back_inserter(open),
                             [](ExprId part) { return part != none<ExprId>; });
      }
    }
  }
  const Components components(targets);
  std::set<std::uint32_t> counting;
  for (const auto& [target, source] : computed) {
    if (components.of[target] == components.of[source]) counting.insert(components.of[target]);
  }
  std::vector<std::uint32_t> roots;
  for (std::uint32_t id = 0; id < targets.size(); ++id) {
    if (counting.contains(components.of[id])) roots.push_back(id);
  }
  const std::vector<bool> grows = reachable(copies ? targets : Graph(targets.size()), roots);
  std::set<VarId> counters;
  for (const VarId id : model.variables.ids()) {
    if (model.variables[id].role != Role::scratch && grows[index_of(id)]) counters.insert(id);
  }
  return counters;
}

/// The locations to which a depth-first walk of the machine comes back.
std::set<std::uint32_t> loop_heads(const Model& model, const Machine& machine) {
  Graph next(machine.locations.size());
  for (std::size_t from = 0; from < next.size(); ++from) {
    for (const StmtId id : reachable_statements(model, {machine.locations[from].moves})) {
      const Stmt& stmt = model.stmts[id];
      if (stmt.kind == StmtKind::assign && VarId{stmt.id} == machine.control)
        next[from].push_back(model.exprs[stmt.exprs[0]].value);
    }
  }
  std::set<std::uint32_t> heads;
  std::vector<bool> seen(next.size());
  std::vector<bool> on_path(next.size());
  for (std::uint32_t root = 1; root < next.size(); ++root) {
    for (std::vector<std::uint32_t> path(seen[root] ? 0 : 1, root); !path.empty();) {
      const std::uint32_t at = path.back();
      seen[at] = true;
      on_path[at] = !next[at].empty();
      if (next[at].empty()) {
        path.pop_back();
        continue;
      }
      const std::uint32_t to = next[at].back();
      next[at].pop_back();
      if (on_path[to] && to != 0) heads.insert(to);
      if (!seen[to]) path.push_back(to);
    }
  }
  return heads;
}

class Widening {
 public:
  explicit Widening(Model& model) : model_(model), build_(model), counters_(counters_of(model, true)) {
    if (counters_.size() > most_paired_counters) counters_ = counters_of(model);
    for (const VarId counter : counters_) relate(build_.load(counter));
    const Components groups(links());
    for (const VarId first : counters_) {
      for (const VarId second : counters_) {
        const bool related = groups.of[index_of(first)] == groups.of[index_of(second)];
        if (first < second &&
            counters_.size() <= (related ? most_paired_counters : most_counters_paired_blindly))
          relate(difference(build_.load(first), build_.load(second)));
      }
    }
    for (const ExprId id : searched_expressions(model)) {
      const Expr expr = model.exprs[id];
      if (expr.op >= Op::equal && expr.op <= Op::less_equal && is_about_counters(id)) {
        relate(difference(unwrapped(expr.operands[0]), unwrapped(expr.operands[1])));
      }
    }
  }

  void apply() {
    std::vector<ExprId> at_heads;
    for (const MachineId id : model_.machines.ids()) {
      for (const std::uint32_t head : loop_heads(model_, model_.machines[id]))
        at_heads.push_back(build_.is_at(id, head));
    }
    std::vector<ExprId> grown;
    std::vector<StmtId> remember;
    std::vector<StmtId> forget;
    std::vector<StmtId> recall;
    for (const VarId counter : counters_) {
      grown.push_back(build_.negation(within(build_.load(counter), -near, near)));
      forget.push_back(build_.branch(grown.back(), build_.fresh(counter), build_.skip()));
    }
    for (const ExprId relation : relations_) {
      const VarId before = model_.variables.add({.name = "relation", .role = Role::scratch});
      remember.push_back(build_.assign(before, relation));
      recall.push_back(stands_alike(relation, build_.load(before)));
    }
    const ExprId due =
        build_.all({model_.interleaved ? build_.any(at_heads) : build_.boolean(true), build_.any(grown)});
    const StmtId widen =
        build_.sequence({build_.sequence(remember), build_.sequence(forget), build_.sequence(recall)});
    model_.step = build_.sequence({model_.step, build_.branch(due, widen, build_.skip())});
    model_.interleaved = false;
  }

 private:
  /// Joins, in both directions, the counters that meet in an assignment or a comparison.
  [[nodiscard]] Graph links() const {
    Graph graph(model_.variables.size());
    const auto join = [&](VarId first, ExprId root) {
      for (const ExprId id : reachable_expressions(model_, {root})) {
        const Expr& expr = model_.exprs[id];
        if (expr.op != Op::load || !counters_.contains(expr.variable)) continue;
        if (first == none<VarId>) first = expr.variable;
        graph[index_of(first)].push_back(index_of(expr.variable));
        graph[index_of(expr.variable)].push_back(index_of(first));
      }
    };
    for (const StmtId id : reachable_statements(model_, {model_.step})) {
      const Stmt& stmt = model_.stmts[id];
      if (stmt.kind == StmtKind::assign && counters_.contains(VarId{stmt.id}))
        join(VarId{stmt.id}, stmt.exprs[0]);
    }
    for (const ExprId id : searched_expressions(model_)) {
      if (model_.exprs[id].op >= Op::equal && model_.exprs[id].op <= Op::less_equal) join(none<VarId>, id);
    }
    return graph;
  }

  ExprId difference(ExprId a, ExprId b) { return build_.binary(Op::subtract, a, b); }
  ExprId at_most(ExprId value, std::int64_t high) {
    return build_.binary(Op::less_equal, value, build_.constant(high));
  }
  ExprId within(ExprId value, std::int64_t low, std::int64_t high) {
    const ExprId above = low == INT64_MIN ? build_.boolean(true) : build_.negation(at_most(value, low - 1));
    return build_.all({above, high == INT64_MAX ? build_.boolean(true) : at_most(value, high)});
  }

  [[nodiscard]] ExprId unwrapped(ExprId id) const {
    const Expr& expr = model_.exprs[id];
    return expr.op == Op::wrap_signed && expr.value >= 32 ? expr.operands[0] : id;
  }

  /// It is a linear condition on the state that reads a counter.
  bool is_about_counters(ExprId comparison) {
    bool reads_counter = false;
    for (const ExprId id : reachable_expressions(model_, {comparison})) {
      const Expr& expr = model_.exprs[id];
      const auto is_constant = [&](int side) {
        return build_.constant_value(expr.operands[side]).has_value();
      };
      if (id != comparison && expr.sort != Sort::integer) return false;
      if (expr.op == Op::load && model_.variables[expr.variable].role == Role::scratch) return false;
      if (expr.op >= Op::multiply && expr.op <= Op::bit_xor && !is_constant(0) && !is_constant(1))
        return false;
      reads_counter |= expr.op == Op::load && counters_.contains(expr.variable);
    }
    return reads_counter && !build_.bounds().may_fault(comparison);
  }

  void relate(ExprId relation) {
    if (relations_.size() < most_relations && std::ranges::count(relations_, relation) == 0)
      relations_.push_back(relation);
  }

  StmtId stands_alike(ExprId now, ExprId before) {
    const Range range = build_.bounds().range(now);
    const std::int64_t low = range.low == INT64_MIN ? range.low : range.low + near + 1;
    const std::int64_t high = range.high == INT64_MAX ? range.high : range.high - near - 1;
    StmtId result = build_.assume(build_.binary(Op::equal, now, before));
    for (const Range far : {Range{low, std::min(-near - 1, high)}, Range{std::max(near + 1, low), high}}) {
      if (far.low > far.high) continue;
      // One bound at a time, since a failed conjunction would leave a disjunction in the path.
      const StmtId likewise = build_.assume(within(now, far.low, far.high));
      result = build_.branch(within(before, far.low, INT64_MAX),
                             build_.branch(within(before, INT64_MIN, far.high), likewise, result), result);
    }
    return result;
  }

  Model& model_;
  Builder build_;
  std::set<VarId> counters_;
  std::vector<ExprId> relations_;
};

}  // namespace

bool has_counters(const Model& model) { return !counters_of(model).empty(); }

bool can_widen(const Model& model) {
  // These ask what is possible for any of a node's values, so more values could mean less behaviour.
  const auto asks = [&](StmtId id) {
    const StmtKind kind = model.stmts[id].kind;
    return kind == StmtKind::or_else || kind == StmtKind::probe || kind == StmtKind::together ||
           kind == StmtKind::meet;
  };
  return std::ranges::none_of(reachable_statements(model, {model.step}), asks) &&
         std::ranges::count(model.exprs, Op::surely, &Expr::op) == 0 &&
         std::ranges::count(model.variables, Role::clock, &Variable::role) == 0 && has_counters(model);
}

void widen_counters(Model& model) {
  if (can_widen(model)) Widening(model).apply();
}

}  // namespace trawl
