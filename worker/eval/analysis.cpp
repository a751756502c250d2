#include "worker/eval/analysis.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>

#include "common/model/walk.hpp"

namespace trawl {
namespace {

using Flags = std::vector<bool>;

/// Finds least fixed points of rules that look at the parts of a statement.
class Fixpoints {
 public:
  explicit Fixpoints(const Model& model) : model_(model), first_users_(model.stmts.size() + 1) {
    const auto for_each_use = [&](auto visit) {
      for (std::uint32_t id = model.stmts.size(); id-- > 0;) {
        for_each_part(model, model.stmts[StmtId{id}], [&](StmtId part) {
          if (part != none<StmtId>) visit(index_of(part), id);
        });
      }
    };
    for_each_use([&](std::uint32_t part, std::uint32_t /*user*/) { ++first_users_[part]; });
    std::partial_sum(first_users_.begin(), first_users_.end(), first_users_.begin());
    users_.resize(first_users_.back());
    for_each_use([&](std::uint32_t part, std::uint32_t user) { users_[--first_users_[part]] = user; });
  }

  template <class Rule>
  [[nodiscard]] Flags least(Rule rule) const {
    Flags flags(model_.stmts.size());
    Flags queued(flags.size(), true);
    std::deque<std::uint32_t> queue(flags.size());
    std::iota(queue.begin(), queue.end(), 0);
    for (; !queue.empty(); queue.pop_front()) {
      const std::uint32_t id = queue.front();
      queued[id] = false;
      if (flags[id] || !rule(model_.stmts[StmtId{id}], flags)) continue;
      flags[id] = true;
      for (std::uint32_t at = first_users_[id]; at < first_users_[id + 1]; ++at) {
        if (!queued[users_[at]]) queue.push_back(users_[at]);
        queued[users_[at]] = true;
      }
    }
    return flags;
  }

  /// Whether the flag of some part is `wanted`. A part that is missing counts as flagged.
  [[nodiscard]] bool some_part(const Stmt& stmt, const Flags& flags, bool wanted) const {
    bool found = false;
    for_each_part(model_, stmt,
                  [&](StmtId part) { found |= (part == none<StmtId> || flags[index_of(part)]) == wanted; });
    return found;
  }

 private:
  const Model& model_;
  /// The users of each statement, end to end, and where those of each start.
  std::vector<std::uint32_t> users_;
  std::vector<std::uint32_t> first_users_;
};

bool can_fail(const Fixpoints& fixpoints, const Stmt& stmt, const Flags& flags) {
  switch (stmt.kind) {
    case StmtKind::assume:
    case StmtKind::together:
    case StmtKind::meet:
    case StmtKind::offer:
    case StmtKind::accept: return true;
    case StmtKind::choice:
    case StmtKind::or_else:
    case StmtKind::prefer: return !fixpoints.some_part(stmt, flags, false);
    case StmtKind::probe: return flags[index_of(stmt.children[1])] || flags[index_of(stmt.children[2])];
    default: return fixpoints.some_part(stmt, flags, true);
  }
}

/// Where values go: between expressions, variables, and the places in the messages of each link.
class Flow {
 public:
  explicit Flow(const Model& model) : model_(model), edges_(model.exprs.size() + model.variables.size()) {
    for (const ExprId id : model.exprs.ids()) add(id, model.exprs[id]);
    for (const Stmt& stmt : model.stmts) add(stmt);
  }

  [[nodiscard]] std::uint32_t node(VarId id) const { return model_.exprs.size() + index_of(id); }

  /// For each node, whether an unknown can get there.
  Flags reached() {
    Flags flags(edges_.size());
    while (!sources_.empty()) {
      const std::uint32_t at = sources_.back();
      sources_.pop_back();
      if (!flags[at]) sources_.insert(sources_.end(), edges_[at].begin(), edges_[at].end());
      flags[at] = true;
    }
    return flags;
  }

 private:
  std::uint32_t place(std::uint32_t link, std::size_t position) {
    const auto [entry, added] = places_.try_emplace({link, position}, edges_.size());
    if (added) edges_.emplace_back();
    return entry->second;
  }

  void add(ExprId id, const Expr& expr) {
    if (expr.op == Op::surely) return;
    if (expr.op == Op::exists || expr.op == Op::forall) {
      sources_.insert(sources_.end(), {index_of(id), node(expr.variable)});
    }
    if (expr.op == Op::load) edges_[node(expr.variable)].push_back(index_of(id));
    for (const ExprId operand : expr.operands) {
      if (operand != none<ExprId>) edges_[index_of(operand)].push_back(index_of(id));
    }
  }

  void add(const Stmt& stmt) {
    if (stmt.kind == StmtKind::fresh) sources_.push_back(node(VarId{stmt.id}));
    if (stmt.kind == StmtKind::assign) {
      for (const ExprId expr : stmt.exprs) edges_[index_of(expr)].push_back(node(VarId{stmt.id}));
    }
    for (std::size_t i = 0; stmt.kind == StmtKind::offer && i < stmt.exprs.size(); ++i) {
      const std::uint32_t target = place(stmt.id, i);
      edges_[index_of(stmt.exprs[i])].push_back(target);
    }
    for (std::size_t i = 0; stmt.kind == StmtKind::accept && i < stmt.keys.size(); ++i) {
      const std::uint32_t source = place(stmt.id, i);
      edges_[source].push_back(node(VarId(stmt.keys[i])));
    }
    if (stmt.kind != StmtKind::elapse) return;
    for (const VarId id : model_.variables.ids()) {
      if (model_.variables[id].role == Role::clock) edges_[index_of(stmt.exprs[0])].push_back(node(id));
    }
  }

  const Model& model_;
  std::vector<std::vector<std::uint32_t>> edges_;
  std::vector<std::uint32_t> sources_;
  std::map<std::pair<std::uint32_t, std::size_t>, std::uint32_t> places_;
};

}  // namespace

Analysis::Analysis(const Model& model) {
  find_symbolic(model);
  const Fixpoints fixpoints(model);
  may_fail_ =
      fixpoints.least([&](const Stmt& stmt, const Flags& flags) { return can_fail(fixpoints, stmt, flags); });
  may_split_ = fixpoints.least([&](const Stmt& stmt, const Flags& flags) {
    return fixpoints.some_part(stmt, flags, true) || splits_itself(model, stmt);
  });

  const Flags ends = fixpoints.least(
      [&](const Stmt& stmt, const Flags& flags) { return !fixpoints.some_part(stmt, flags, false); });
  const Flags ends_or_calls = fixpoints.least([&](const Stmt& stmt, const Flags& flags) {
    return stmt.kind == StmtKind::call || !fixpoints.some_part(stmt, flags, false);
  });
  for (const StmtId id : model.stmts.ids()) {
    const StmtKind kind = model.stmts[id].kind;
    may_loop_.push_back(kind == StmtKind::call ? !ends[index_of(id)]
                                               : kind == StmtKind::run && !ends_or_calls[index_of(id)]);
  }
  const auto is_form_read = [&](const Expr& expr) {
    return expr.op == Op::surely && symbolic_exprs_[index_of(expr.operands[0])];
  };
  reads_form_ = std::ranges::any_of(model.exprs, is_form_read) &&
                std::ranges::any_of(searched_expressions(model),
                                    [&](ExprId id) { return is_form_read(model.exprs[id]); });
  monotone_ = !reads_form_ && (std::ranges::count(may_split_, true) == 0 || is_monotone(model));
}

void Analysis::find_symbolic(const Model& model) {
  Flow flow(model);
  symbolic_exprs_ = flow.reached();
  for (const VarId id : model.variables.ids()) symbolic_variables_.push_back(symbolic_exprs_[flow.node(id)]);

  Flags faults;
  for (const Expr& expr : model.exprs) {
    bool may_fault = expr.site != none<SiteId>;
    bool symbolic = false;
    for (const ExprId operand : expr.operands) {
      if (operand == none<ExprId>) continue;
      may_fault |= faults[index_of(operand)];
      symbolic |= symbolic_exprs_[index_of(operand)] || symbolic_faults_[index_of(operand)];
    }
    faults.push_back(may_fault);
    symbolic_faults_.push_back(may_fault && symbolic);
  }
}

bool Analysis::splits_itself(const Model& model, const Stmt& stmt) const {
  const auto some_expr = [&](const Flags& flags) {
    return std::ranges::any_of(stmt.exprs, [&](ExprId id) { return flags[index_of(id)]; });
  };
  switch (stmt.kind) {
    case StmtKind::assume:
    case StmtKind::branch:
    case StmtKind::select: return some_expr(symbolic_exprs_) || some_expr(symbolic_faults_);
    case StmtKind::assign:
    case StmtKind::fresh:
      return some_expr(symbolic_faults_) ||
             (stmt.site != none<SiteId> && symbolic_exprs_[index_of(stmt.exprs.back())]);
    case StmtKind::check:
    case StmtKind::elapse:
    case StmtKind::offer: return some_expr(symbolic_faults_);
    case StmtKind::together:
    case StmtKind::meet: return writes_may_clash(model, stmt);
    default: return false;
  }
}

// Whether two children may write one symbolic variable, for then their agreement becomes a guard.
bool Analysis::writes_may_clash(const Model& model, const Stmt& stmt) const {
  if (stmt.children.size() < 2 || std::ranges::count(symbolic_variables_, true) == 0) return false;
  std::map<VarId, std::size_t> writers;
  bool clash = false;
  for (std::size_t child = 0; child < stmt.children.size() && !clash; ++child) {
    const auto write = [&](VarId id) {
      if (!may_be_symbolic(id) || model.variables[id].role == Role::scratch) return;
      clash |= writers.try_emplace(id, child).first->second != child;
    };
    for (const StmtId id : reachable_statements(model, {stmt.children[child]})) {
      const Stmt& part = model.stmts[id];
      if (part.kind == StmtKind::assign || part.kind == StmtKind::fresh) write(VarId{part.id});
      if (part.kind == StmtKind::accept) {
        for (const std::int64_t key : part.keys) write(VarId(key));
      }
      clash |= part.kind == StmtKind::elapse;
    }
  }
  return clash;
}

bool Analysis::is_monotone(const Model& model) const {
  const auto uncertain = [&](StmtId id) { return may_fail(id) && may_split(id); };
  const bool waits_for_all =
      std::ranges::any_of(model.links, [](const Link& link) { return link.kind == Link::Kind::all_ready; });
  for (const StmtId id : reachable_statements(model, {model.step})) {
    const Stmt& stmt = model.stmts[id];
    if ((stmt.kind == StmtKind::or_else || stmt.kind == StmtKind::probe) && uncertain(stmt.children[0])) {
      return false;
    }
    const bool leaves_out = (stmt.kind == StmtKind::together && stmt.id == 1) ||
                            (stmt.kind == StmtKind::meet && (stmt.id == 1 || waits_for_all));
    if (leaves_out && uncertain(id)) return false;
  }
  return true;
}

}  // namespace trawl
