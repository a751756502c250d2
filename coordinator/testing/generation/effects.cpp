#include <set>

#include "common/analysis/steps.hpp"
#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"
#include "coordinator/testing/generation/goals.hpp"

namespace trawl::testing {
namespace {

/// Each write lowers the flags of all others, so a variable with more of them is left alone.
constexpr std::size_t most_writes = 12;

class EffectFinder {
 public:
  explicit EffectFinder(GoalList& goals)
      : goals_(goals), builder_(goals.builder()), model_(builder_.model()) {}

  void instrument(const BoundaryConditions& boundaries) {
    const std::vector<StmtId> statements = reachable_statements(model_, {model_.init, model_.step});
    for (const StmtId id : statements) note_write(id);
    std::erase_if(writes_, [](const auto& entry) { return entry.second.size() > most_writes; });
    for (const StmtId id : statements) {
      const Stmt stmt = model_.stmts[id];
      if (is_output(model_, stmt)) watch(id, stmt.exprs);
      if (boundaries.contains(id)) watch(id, {boundaries.at(id)});
    }
    for (const auto& [variable, flags] : flags_) {
      for (const StmtId write : writes_[variable]) {
        for (const auto& [other, flag] : flags)
          sequels_[write].push_back(builder_.assign(flag, builder_.boolean(other == write)));
      }
    }
    rewrite(builder_, {.statement = [&](StmtId id, const Stmt& /*leaf*/) {
              return sequels_.contains(id) ? builder_.sequence({id, builder_.sequence(sequels_[id])})
                                           : none<StmtId>;
            }});
  }

 private:
  void note_write(StmtId id) {
    const Stmt& stmt = model_.stmts[id];
    if (stmt.kind != StmtKind::assign && stmt.kind != StmtKind::fresh) return;
    const Role role = model_.variables[VarId{stmt.id}].role;
    if (role == Role::data || role == Role::clock) writes_[VarId{stmt.id}].push_back(id);
  }

  /// For each write to the variable, a flag that says that it was the last.
  const std::map<StmtId, VarId>& flags_of(VarId variable) {
    std::map<StmtId, VarId>& flags = flags_[variable];
    for (const StmtId write : writes_[variable]) {
      if (!flags.contains(write))
        flags[write] = add_mark(model_, "written by " + std::to_string(index_of(write)), Role::internal);
    }
    return flags;
  }

  void watch(StmtId reader, const std::vector<ExprId>& values) {
    std::set<VarId> read;
    for (const ExprId id : reachable_expressions(model_, values)) {
      const Expr& expr = model_.exprs[id];
      if (expr.op == Op::load && writes_.contains(expr.variable)) read.insert(expr.variable);
    }
    for (const VarId variable : read) {
      for (const auto& [write, flag] : flags_of(variable)) {
        const std::string text = std::to_string(index_of(write)) + " on " + std::to_string(index_of(reader));
        const StmtId met = goals_.add("effect", text, {});
        sequels_[reader].push_back(builder_.branch(builder_.load(flag), met, builder_.skip()));
      }
    }
  }

  GoalList& goals_;
  Builder& builder_;
  Model& model_;
  std::map<VarId, std::vector<StmtId>> writes_;
  std::map<VarId, std::map<StmtId, VarId>> flags_;
  /// What is to run after a write or a reader.
  std::map<StmtId, std::vector<StmtId>> sequels_;
};

}  // namespace

void add_effect_goals(GoalList& goals, const BoundaryConditions& boundaries) {
  EffectFinder(goals).instrument(boundaries);
}

}  // namespace trawl::testing
