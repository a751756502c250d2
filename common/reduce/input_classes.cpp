#include "common/reduce/input_classes.hpp"

#include <algorithm>
#include <set>

#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"

namespace trawl {
namespace {

/// A symbolic search splits an unknown only when it is tested, so past this it may well be the smaller one.
constexpr std::uint64_t most_combinations = 1 << 18;

/// What the model does with the value of each variable.
class Uses {
 public:
  explicit Uses(const Model& model)
      : model_(model), uses_(model.variables.size()), copies_(model.variables.size()) {
    for (const ExprId id : searched_expressions(model)) note_operands(model.exprs[id]);
    for (const StmtId id : reachable_statements(model, {model.init, model.step}))
      note_operands(model.stmts[id]);
    for (const Predicate& predicate : model.predicates) note_other(predicate.condition);
    note_other(model.valid_end);
  }

  /// One from each class; none if there are no such classes.
  [[nodiscard]] std::set<std::int64_t> values_for(VarId input) const {
    const std::vector<bool> reached = reachable(copies_, {index_of(input)});
    Use all;
    for (const VarId id : model_.variables.ids()) {
      if (!reached[index_of(id)]) continue;
      const Use& use = uses_[index_of(id)];
      const Variable& variable = model_.variables[id];
      if (use.other || variable.sort != Sort::integer || !variable.dimensions.empty()) return {};
      all.ordered |= use.ordered;
      all.constants.insert(use.constants.begin(), use.constants.end());
    }
    const Range range = model_.variables[input].range;
    std::set<std::int64_t> values;
    bool wants_others = true;
    const auto add_between = [&](std::int64_t low, std::int64_t high) {
      if (low > high || !wants_others) return;
      values.insert(std::clamp<std::int64_t>(0, low, high));
      wants_others = all.ordered;
    };
    std::int64_t high = range.high;
    for (auto constant = all.constants.rbegin(); constant != all.constants.rend(); ++constant) {
      if (!range.contains(*constant)) continue;
      values.insert(*constant);
      add_between(*constant + 1, high);
      high = *constant - 1;
    }
    add_between(range.low, high);
    return values;
  }

 private:
  struct Use {
    std::set<std::int64_t> constants;
    bool ordered = false;
    bool other = false;
  };

  Use* use_of(ExprId id) {
    const bool loads = id != none<ExprId> && model_.exprs[id].op == Op::load;
    return loads ? &uses_[index_of(model_.exprs[id].variable)] : nullptr;
  }

  void note_other(ExprId id) {
    if (Use* use = use_of(id)) use->other = true;
  }

  void note_operands(const Expr& expr) {
    const bool compares = expr.op >= Op::equal && expr.op <= Op::less_equal;
    for (std::size_t side = 0; side < expr.operands.size(); ++side) {
      Use* use = use_of(expr.operands[side]);
      if (use == nullptr) continue;
      const Expr* other = compares ? &model_.exprs[expr.operands[1 - side]] : nullptr;
      if (other == nullptr || other->op != Op::constant || other->value == INT64_MIN ||
          other->value == INT64_MAX) {
        use->other = true;
        continue;
      }
      use->constants.insert(other->value);
      use->ordered |= expr.op >= Op::less;
    }
  }

  void note_operands(const Stmt& stmt) {
    for (std::size_t i = 0; i < stmt.exprs.size() && stmt.kind != StmtKind::observe; ++i) {
      if (stmt.kind == StmtKind::assign && i == 0 && use_of(stmt.exprs[0]) != nullptr) {
        copies_[index_of(model_.exprs[stmt.exprs[0]].variable)].push_back(stmt.id);
      } else {
        note_other(stmt.exprs[i]);
      }
    }
  }

  const Model& model_;
  std::vector<Use> uses_;
  Graph copies_;
};

}  // namespace

void enumerate_inputs(Model& model) {
  const Uses uses(model);
  std::map<std::uint32_t, std::set<std::int64_t>> values;
  std::uint64_t combinations = 1;
  for (const StmtId id : reachable_statements(model, {model.init, model.step})) {
    const Stmt& stmt = model.stmts[id];
    if (stmt.kind != StmtKind::fresh || values.contains(stmt.id)) continue;
    combinations *= (values[stmt.id] = uses.values_for(VarId{stmt.id})).size();
    if (combinations == 0 || combinations > most_combinations) return;
  }
  if (values.empty()) return;
  Builder builder(model);
  rewrite(builder, {.statement = [&](StmtId, const Stmt& stmt) {
            if (stmt.kind != StmtKind::fresh || !values.contains(stmt.id)) return none<StmtId>;
            const VarId input{stmt.id};
            std::vector<StmtId> ways;
            for (const std::int64_t value : values[stmt.id])
              ways.push_back(builder.assign(input, builder.constant(value)));
            return builder.choice(ways);
          }});
}

}  // namespace trawl
